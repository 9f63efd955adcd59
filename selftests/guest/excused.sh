#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Code that keeps interrupts off and says that it is fine.
# shellcheck source=selftests/guest/report_lib.sh
. "$(dirname "$0")/report_lib.sh"

INCIDENTS=/proc/nmiwatch/incidents

is_logged_as_excused() {
	wait_for grep -qE "kind=(stall|silence) cpu=$1 .* ended=1 .*excused=1 " $INCIDENTS
	lacks kind=lockup $INCIDENTS
}

test_a_stall_that_touches_is_logged_as_excused_and_is_no_lockup() {
	need_kprobes
	need_injector
	load_to_panic watchdog_thresh_ms=500 stall_thresh_ms=0
	same "$(cell 1 touches)" seen
	inject 1 touch 1800
	is_logged_as_excused 1
	await 'cpu 1 stalled for [0-9]+ ms with interrupts off, excused: pid'
	exits 0 nmiwatch incidents --json
	has '"excused": ?true' out
}

test_a_stall_stays_excused_if_another_interrupt_comes_before_the_timer() {
	need_kprobes
	need_injector
	load_to_panic watchdog_thresh_ms=500 stall_thresh_ms=0 source=timer
	inject 1 dead_timer 2300 1800
	is_logged_as_excused 1
}

goes_on_for_six_thresholds() {
	load_to_panic
	start 1 "$1"
	await '^Call Trace:'
	release
	await 'cpu 1 excused stall ended after'
	has '^nmiwatch: long excused stall on cpu 1$' text
	at_least "$(ms_between "$1 starts" 'long excused' <log)" $((6 * LOW_MS)) 'the delay'
	lacks 'LOCKUP|hog on' text
	same "$(grep -cE 'kind=(stall|silence) cpu=1 .*excused=1' $INCIDENTS)" 1
	has_nmi || return 0
	has "^nmiwatch: likely cause: inject_$1 $OURS on cpu 1" text
	exits 0 nmiwatch explain --json log
	has "\"culprit\": ?\"inject_$1\"" out
}

test_an_excused_stall_gets_a_full_report_and_no_panic_after_six_thresholds() {
	need_kprobes
	need_injector
	goes_on_for_six_thresholds touch
}

test_a_section_that_a_module_excuses_gets_a_full_report_and_no_panic() {
	need_injector
	goes_on_for_six_thresholds excuse
}

test_once_the_excuse_ends_the_clock_starts_afresh() {
	need_nmi
	need_kprobes
	need_injector
	load watchdog_thresh_ms=$LOW_MS
	# Before the long stall's report, and after it.
	for case in touch:500 excuse:2500; do
		mark_log
		start 1 ${case%:*} ${case#*:}
		await_whole_report
		at_least "$(ms_between ' starts' LOCKUP <log)" $((${case#*:} + LOW_MS - 10)) 'the delay'
		lacks 'while stuck.*touch_[a-z]*_watchdog' text
	done
}

test_the_kernels_test_lockup_is_excused_when_it_touches() {
	need_kprobes
	need_test_lockup
	load_to_panic
	taskset -c 1 modprobe test_lockup iterations=40 time_nsecs=20000000 disable_irq=1 \
		touch_hardlockup=1 || true
	is_logged_as_excused 1
}

test_stop_machine_is_no_lockup_while_it_is_short_or_touches() {
	need_kprobes
	need_injector
	load_to_panic watchdog_thresh_ms=500
	inject 1 stop_machine 100
	inject 1 stop_machine 1500 1
	lacks kind=lockup $INCIDENTS
	# Where every CPU stands still, only a counter is left to see it.
	! has_cycle_nmi || is_logged_as_excused 0
}

test_in_a_long_stop_machine_the_worker_is_the_lockup_and_no_waiter_is() {
	need_kprobes
	need_cycle_nmi
	need_injector
	load watchdog_thresh_ms=$LOW_MS
	inject 1 stop_machine 2000
	await 'cpu 1 recovered'
	has "^nmiwatch: likely cause: inject_stopper $OURS on cpu 1" text
	same "$(grep -c kind=lockup $INCIDENTS)" 1
	# The waiters spend most of their time in the probe on their touches.
	grep '^nmiwatch: ' text | grep -v 'before that' >ours
	lacks 'int3|kprobe|in 0x|% 0x' ours
	same "$(grep 'likely cause' ours | grep -vc ' inject_stopper ')" 0
}

# The probe on the waiters' touches makes many, and on x86 ORC is wrong at two of their instructions.
test_a_stack_goes_on_from_every_instruction_of_an_exception() {
	need_kprobes
	need_cycle_nmi
	need_injector
	load
	exits 0 nmiwatch record -F 2000 -o p.folded -- sh -c "echo stop_machine 2000 >$INJECT"
	has ';multi_cpu_stop_.k.;(arch_)?touch_' p.folded
	lacks '^migration/[0-9]+;asm_exc_' p.folded
}

test_a_flood_on_a_slow_console_that_touches_is_no_lockup() {
	need_direct_printing
	need_kprobes
	need_injector 3
	set_sysctl printk 2
	load_to_panic
	start 2 flood 1
	start 1 innocent
	wait_for grep -qE 'kind=(stall|silence) cpu=1 .*excused=1' $INCIDENTS
	dmesg -n 1
	release
	lacks kind=lockup $INCIDENTS
}

test_status_and_the_panic_knob_say_when_touches_cannot_be_seen() {
	need_kprobes
	need_consent
	load
	set_knob hardlockup_panic 1
	! logged 'cannot be seen' || fail 'warned with the probe in place'
	echo 'echo 1 >/sys/kernel/debug/kprobes/enabled' >>undo
	echo 0 >/sys/kernel/debug/kprobes/enabled
	same "$(cell 0 touches)" unseen
	set_knob hardlockup_panic 1
	logged 'touch_nmi_watchdog\(\) cannot be seen'
}

run_tests
