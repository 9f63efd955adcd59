#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Detecting a lockup, and living beside one.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# The frames under the "Call Trace:" of CPU 1's lockup, as bare names on one line.
trace() {
	sed -n "/^$HEADLINE 1/,/^nmiwatch: while stuck/p" text | frames_under '^Call Trace:'
}

test_a_lockup_is_reported_once_and_not_early_and_so_is_its_end() {
	need_nmi
	need_injector
	# Under KASAN, emulated, looking at the stuck CPU can hold another for over 300 ms.
	threshold=$((PATIENCE * 5))
	load watchdog_thresh_ms=$threshold
	inject 1 spin 0 &
	await "$HEADLINE 1"
	sleep 0.7
	release
	await 'cpu 1 recovered'

	sed -n "/^$HEADLINE/,/^Hardware name:/p" text >top
	has "^nmiwatch: cpu 1 stuck for [0-9]+ ms with interrupts off \(threshold $threshold ms, source (cycles|timer)\)\$" top
	has "^CPU: 1 PID: [1-9][0-9]* Comm: sh Tainted: G.* O.* $(uname -r | tr + .)\$" top
	has '^(RAX: [0-9a-f]{16} RBX|x29: [0-9a-f]{16} x28)' text
	trace >frames
	has '(^| )inject_spin inject_write .*vfs_write ksys_write' frames
	lacks 'nmi|nw_|overflow' frames
	same "$(grep -c "$HEADLINE" text) $(grep -c recovered text) $(cell 1 lockups)" '1 1 1'
	at_least "$(ms_between 'spin starts' LOCKUP <log)" $threshold 'the delay'
	at_least "$(sed -n 's/^nmiwatch: cpu 1 recovered after \([0-9]*\) ms$/\1/p' text)" \
		$((threshold + 200)) 'the length'
	# Not the lines between: a busy host adds stalls, which are warnings.
	dmesg -r | sed -n "/$mark/,\$p" | sed -n '/LOCKUP/,/while stuck/p; / recovered /p' |
		sed -n 's/^\(<[0-9]*>\).*\(+0x\|nmiwatch: \|NMI w\).*/\1/p' | sort -u >levels
	same "$(cat levels)" '<2>'
}

test_a_stall_below_the_threshold_and_a_run_of_short_ones_are_no_lockups() {
	need_injector
	load watchdog_thresh=1
	inject 1 spin 600
	inject 1 sections 1500 20000
	read_log
	lacks 'LOCKUP|recovered' text
	same "$(cell 1 lockups)" 0
}

test_a_cpu_that_has_halted_with_interrupts_off_is_reported() {
	need_injector
	need_nmi
	load watchdog_thresh_ms=200
	start 1 halt
	await "$HEADLINE 1"
}

test_a_trace_crosses_from_an_interrupt_to_what_it_interrupted() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100
	inject 1 handler 0 &
	await_whole_report
	trace >frames
	has 'inject_handler .*</IRQ> .*inject_interrupted inject_write' frames
}

test_a_trace_is_whole_though_part_of_the_loop_cannot_be_unwound() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100
	for _ in $(seq 12); do
		mark_log
		start 1 indirect
		await_whole_report
		trace >frames
		has inject_write frames
	done
}

test_max_stack_cuts_a_trace_and_says_so() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100 max_stack=3
	inject 1 spin 0 &
	await '^ \(cut short by max_stack\)'
	lacks ksys_write text
}

test_the_kernels_test_lockup_is_reported_with_its_stack() {
	need_nmi
	need_test_lockup
	load watchdog_thresh_ms=200
	# It always refuses to stay loaded.
	taskset -c 1 modprobe test_lockup time_secs=2 disable_irq=1 || true
	await 'cpu 1 recovered after [0-9]+ ms'
	has "$HEADLINE 1" text
	has '^CPU: 1 .* Comm: (modprobe|exe) ' text
	has '^ test_[a-z_.0-9]*\+0x.* \[test_lockup\]' text
}

test_without_nmis_silence_is_logged_and_after_10_s_is_a_lockup() {
	! is_x86 || skip 'a buddy can send NMIs here'
	need_injector
	load watchdog_thresh_ms=500 source=timer
	inject 1 spin 0 &
	await 'cpu 1 not responding for'
	lacks LOCKUP text
	same "$(cell 1 state)" stalled
	await 'reconstructed from its memory'
	release
	await 'cpu 1 recovered after [0-9]{5} ms'
	has '^CPU: 1 PID: [1-9][0-9]* Comm: sh ' text
	has '^ inject_spin' text
	at_least "$(ms_between 'spin starts' 'cpu 1 not responding' <log)" 500 'the first delay'
	at_least "$(ms_between 'spin starts' 'LOCKUP on cpu 1' <log)" 10000 'the second delay'
}

test_a_buddy_walks_past_a_stuck_cpu_to_the_next() {
	is_x86 || skip 'a buddy cannot send NMIs here'
	need_injector 3
	load watchdog_thresh_ms=200 source=timer
	inject 1 spin 0 &
	await "$HEADLINE 1"
	inject 2 spin 0 &
	await "$HEADLINE 2"
}

test_a_cpu_that_is_not_watched_still_serves_as_a_buddy() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100 watchdog_cpumask=1
	inject 1 spin 0 &
	await "$HEADLINE 1"
}

test_a_cpu_that_is_not_watched_is_not_reported() {
	need_injector
	load watchdog_thresh_ms=100 watchdog_cpumask=0
	inject 1 spin 600
	read_log
	lacks 'LOCKUP on cpu 1|cpu 1 not responding' text
	same "$(cell 1 lockups)" 0
}

test_beside_a_stuck_cpu_everything_returns_and_rmmod_fails() {
	need_injector
	load watchdog_thresh_ms=200
	inject 1 spin 0 &
	await "$HEADLINE 1|cpu 1 not responding"
	exits 1 nmiwatch status
	has '^cpu 1: stalled' out
	exits 1 rmmod nmiwatch
	echo timer >$KNOBS/source
	echo 0 >$KNOBS/nmi_watchdog
	same "$(cell 1 state)" pending
	exits 0 nmiwatch record -d 0.2
	release
	wait_for cell_is 1 state off
	await 'cpu 1 recovered'
}

test_a_lower_threshold_holds_at_once_for_a_cpu_that_is_already_stuck() {
	need_nmi
	need_injector
	load watchdog_thresh=15
	inject 1 spin 0 &
	wait_for cell_is 1 state stalled
	echo 100 >$KNOBS/watchdog_thresh_ms
	await 'cpu 1 stuck for .*threshold 100 ms'
}

test_all_cpu_backtrace_adds_the_other_cpus() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=200 hardlockup_all_cpu_backtrace=1
	inject 1 spin 0 &
	await '^nmiwatch: cpu 0, [0-9]+ ms ago: pid'
}

test_a_tasks_name_cannot_start_a_line() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100
	taskset -c 1 sh -c "printf 'a\\nforged\\033' >/proc/self/comm; echo spin 0 >$INJECT" &
	await_whole_report
	has 'Comm: a\\x0aforged\\x1b ' text
	lacks '^forged' text
}

test_shadow_mode_reports_but_neither_panics_nor_alerts_a_monitor() {
	need_nmi
	need_injector
	load_to_panic shadow=1
	start 1 spin
	await '^nmiwatch: while stuck'
	release
	has '^nmiwatch: shadow report on cpu 1$' text
	grep -v '^Modules linked in' text >report
	! grep -i 'lockup' report || fail 'a monitor could match that'
	exits 0 nmiwatch explain --json log
	has '"kind": ?"hard"' out
}

run_tests
