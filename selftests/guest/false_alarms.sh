#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Healthy machines that look ill. A false alarm here is a panic.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Nothing was found, and not for want of looking.
all_was_well() {
	wait_for settled
	lacks 'kind=lockup' /proc/nmiwatch/incidents
	set_knob hardlockup_panic 0
	finds_a_lockup_on 1
}

test_masked_sections_back_to_back_are_each_short() {
	need_injector
	load_to_panic
	inject 1 back_to_back 1200 5000
	all_was_well
}

test_idle_cpus_are_not_stuck() {
	need_injector
	load_to_panic watchdog_thresh_ms=100
	sleep 1
	all_was_well
}

test_idle_cpus_are_not_in_a_storm_while_they_are_sampled() {
	need_injector
	load_to_panic stall_thresh_ms=100
	start 0 slow_calls 1
	exits 0 nmiwatch record -C 1 -F 1000 -d 2
	release
	lacks kind=storm /proc/nmiwatch/incidents
	all_was_well
}

has_child() {
	grep -ls "^PPid:.$1$" /proc/[0-9]*/status >child || [ -s child ]
}

test_a_real_time_spinner_takes_interrupts() {
	need_injector
	need_programs stress-ng
	load_to_panic
	stress-ng -q --cpu 1 --cpu-method loop --taskset 1 --sched fifo --sched-prio 99 -t 600 &
	wait_for has_child $!
	sleep 2
	# With PREEMPT_RT it starves the thread that its own alarm would come from.
	kill -ALRM "$(cut -d / -f 3 child)"
	wait $!
	lacks kind=hog /proc/nmiwatch/incidents
	all_was_well
}

test_setting_the_clock_adds_no_time() {
	need_injector
	load_to_panic
	start 1 back_to_back 5000
	for step in 31536000 -86400 86400 5 -5 -31536000; do
		date -s "@$(($(date +%s) + step))" >/dev/null
		pulses_grow_by 3
	done
	release
	all_was_well
}

test_a_threshold_that_flips_between_its_ends_makes_no_report() {
	need_injector
	# Emulated, a kernel with lockdep does keep interrupts off for 20 ms.
	[ -e /proc/lockdep ] && lowest=$LOW_MS || lowest=20
	load_to_panic
	start 1 sections 200
	for _ in $(seq 300); do
		echo 60000 >$KNOBS/watchdog_thresh_ms
		read -r _ <$STATUS
		echo "$lowest" >$KNOBS/watchdog_thresh_ms
		read -r _ <$STATUS
	done
	echo $LOW_MS >$KNOBS/watchdog_thresh_ms
	release
	all_was_well
}

stall_until_our_printing_is_slow() {
	inject 1 spin 150
	sleep 2
	grep -q 'inject_slow_write' /proc/nmiwatch/incidents
}

test_our_own_printing_turns_no_stall_into_a_lockup() {
	need_nmi
	need_direct_printing
	need_injector
	set_sysctl printk 7
	load watchdog_thresh_ms=500 stall_thresh_ms=40
	start 1 slow_line 1500
	wait_for stall_until_our_printing_is_slow
	release
	lacks 'kind=lockup .* comm=nmiwatch/' /proc/nmiwatch/incidents
	has 'kind=stall .* comm=nmiwatch/' /proc/nmiwatch/incidents
}

test_eight_busy_vcpus_may_wait_for_their_host() {
	need_injector 8
	need_programs stress-ng
	load_to_panic
	stress-ng -q --cpu 8 --cpu-method loop --switch 2 --futex 2 --timer 2 -t 6
	all_was_well
}

test_a_waiter_is_not_blamed_while_the_holders_vcpu_may_be_stopped() {
	need_cycle_nmi
	! is_x86 || skip 'NMIs cannot be masked here'
	need_injector 3
	load watchdog_thresh_ms=$LOW_MS
	start 2 hold_deaf
	await 'cpu 2 not responding'
	start 1 wait
	# But not for ever.
	blamed="$HEADLINE 1|also locked up.* cpus 1"
	await "$blamed"
	at_least "$(ms_between ' wait starts' "$blamed" <log)" 10000 'the delay'
	# A silence counts only while its buddy looks on time, so the holder's can come second.
	await "$HEADLINE 2|also locked up.* cpus 2"
	has 'cpu 2 not responding.* or its host is not running it' text
	has 'reconstructed from its memory' text
}

# slowly BUG MS: on CPU 1, with its counter at a fifth of its speed. BUG is toil or spin.
slowly() {
	if is_x86; then
		set_speed 400
		inject 1 "$1" "$2"
		set_speed 2000
	else
		inject 1 slow_pmu "$2" "$([ "$1" = spin ] && echo 1)"
	fi
}

test_a_counter_five_times_slower_or_faster_than_assumed_is_never_early() {
	need_cycle_nmi
	if is_x86; then need_speeds; else need_injector; fi
	load_to_panic watchdog_thresh_ms=1000
	slowly spin 700
	# Now the slow speed is the one that is assumed.
	slowly toil 500
	inject 1 spin 700
	set_knob hardlockup_panic 0
	for bug in 'slowly spin 0' 'inject 1 spin 0'; do
		slowly toil 500
		mark_log
		$bug &
		await_whole_report
		has 'source cycles' text
		at_least "$(ms_between ' starts' LOCKUP <log)" 1000 "the delay after '$bug'"
	done
}

need_lost_interrupts() {
	need_cycle_nmi
	! is_x86 || skip 'an APIC cannot be made to lose an interrupt'
	need_injector
}

test_an_irq_probe_whose_interrupt_is_lost_is_answered_all_the_same() {
	need_lost_interrupts
	load_to_panic watchdog_thresh_ms=2000 stall_thresh_ms=100
	inject 1 lost_ipi 600
	taskset -c 1 timeout 3 sh -c 'while :; do :; done' || true
	has 'kind=stall cpu=1 .* ended=1 ' /proc/nmiwatch/incidents
}

test_a_cpu_goes_offline_while_an_irq_probe_is_lost() {
	need_lost_interrupts
	load watchdog_thresh=60 stall_thresh_ms=100
	echo 'echo 1 >/sys/devices/system/cpu/cpu1/online' >>undo
	inject 1 lost_ipi 400
	set_online 1 0
	has 'kind=stall cpu=1 .* ended=1 ' /proc/nmiwatch/incidents
}

test_code_that_runs_after_a_lost_interrupt_is_not_blamed_for_the_stall() {
	need_lost_interrupts
	load watchdog_thresh=20 stall_thresh_ms=100
	inject 1 lost_ipi 400
	inject 1 spin 120
	inject 1 sections 6000 200
	has 'kind=stall cpu=1 .* function=inject_lost_ipi ' /proc/nmiwatch/incidents
}

test_a_longer_stall_after_a_lost_interrupt_takes_the_blame() {
	need_lost_interrupts
	load watchdog_thresh=20 stall_thresh_ms=100
	inject 1 lost_ipi 200
	taskset -c 1 sh -c "echo \$\$ >pid; echo spin 1500 >$INJECT"
	wait_for grep -q 'kind=stall cpu=1 .* ended=1 ' /proc/nmiwatch/incidents
	has "kind=stall cpu=1 pid=$(cat pid) .* function=inject_spin " /proc/nmiwatch/incidents
	at_most "$(values length_us inject_spin)" 2500000 \
		'its length, before the CPU was idle for 3 s,'
}

test_time_with_interrupts_on_is_no_part_of_a_stall() {
	need_lost_interrupts
	# The irq probe stays open until the heartbeat, 5 s after this.
	load watchdog_thresh=20 stall_thresh_ms=2000
	inject 1 lost_ipi 1100
	taskset -c 1 timeout 6 sh -c 'while :; do :; done' || true
	at_least "$(cell 1 nmis)" 50 'the number of fast NMIs'
	lacks 'kind=stall cpu=1 ' /proc/nmiwatch/incidents
}

test_short_masked_sections_do_not_add_up_while_no_interrupt_gets_in() {
	need_cycle_nmi
	need_injector
	load_to_panic watchdog_thresh_ms=1000
	inject 1 held_back 5000 50
	wait_for grep -q ' cpu=1 .* ended=1 .* function=inject_held_back ' /proc/nmiwatch/incidents
	lacks kind=lockup /proc/nmiwatch/incidents
}

test_no_unknown_nmi_comes_from_us_beside_another_sender_or_around_unload() {
	is_x86 || skip 'a buddy cannot send NMIs here'
	need_injector 3
	set_sysctl unknown_nmi_panic 1
	start 2 nmis 1
	for _ in 1 2 3 4; do
		load source=timer watchdog_thresh_ms=$LOW_MS
		exits 0 nmiwatch record -F 2000 -d 0.5
		# The tracepoint keeps our NMIs coming until the module goes.
		echo 1 >/sys/kernel/tracing/events/nmiwatch/sample/enable
		pulses_grow_by 100
		at_least "$(cell 1 nmis)" 50 'the number of our NMIs'
		wait_for unload
	done
	release
}

test_there_is_no_unknown_nmi_if_one_took_several_senders_flags() {
	is_x86 || skip 'a buddy cannot send NMIs here'
	need_injector
	load source=timer watchdog_thresh_ms=$LOW_MS
	echo 1 >/sys/kernel/tracing/events/nmiwatch/sample/enable
	pulses_grow_by 10
	inject 1 strays 0 3
	# The same for a counter's NMI, where there is one.
	set_knob source auto
	pulses_grow_by 300
	inject 1 strays 0 3
	read_log
	lacks 'unknown reason' log
}

run_tests
