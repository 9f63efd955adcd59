#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Lockups in awkward places.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

test_one_cpu_after_another_is_found_cpu_0_too() {
	need_injector 4
	load watchdog_thresh_ms=$LOW_MS
	for stuck in 1 2 3 0 1; do
		move_to_cpu $(((stuck + 2) % 4))
		mark_log
		finds_a_lockup_on $stuck
		await "cpu $stuck recovered"
	done
}

test_all_cpus_but_one_are_found() {
	need_injector
	load watchdog_thresh_ms=$LOW_MS
	for stuck in $(seq 1 $((CPUS - 1))); do
		start "$stuck" spin
	done
	for stuck in $(seq 1 $((CPUS - 1))); do
		wait_for is_found "$stuck"
	done
}

test_a_cpu_that_was_offline_at_load_is_found_as_soon_as_it_is_online() {
	need_injector
	echo 'echo 1 >/sys/devices/system/cpu/cpu1/online' >>undo
	set_online 1 0
	load watchdog_thresh_ms=$LOW_MS
	set_online 1 1
	finds_a_lockup_on 1
}

test_a_cpu_whose_apic_holds_interrupts_back_is_found() {
	is_x86 || skip 'no APIC'
	need_injector
	load watchdog_thresh_ms=$LOW_MS source=timer
	start 1 held_back
	wait_for grep -q 'kind=lockup cpu=1 .* function=inject_held_back ' /proc/nmiwatch/incidents
}

test_under_cycles_interrupts_that_are_held_back_make_a_stall() {
	need_cycle_nmi
	need_injector
	load watchdog_thresh_ms=1000
	inject 1 held_back 2500
	wait_for grep -q 'kind=stall cpu=1 .* function=inject_held_back ' /proc/nmiwatch/incidents
}

test_backtraces_of_a_stuck_cpu_do_not_excuse_it() {
	is_x86 || skip 'no backtrace by NMI'
	[ -e /proc/sysrq-trigger ] || skip 'no SysRq'
	need_injector
	load watchdog_thresh_ms=1000
	start 1 spin
	echo l >/proc/sysrq-trigger
	# Now, before the others have pushed it out of the log.
	await 'NMI backtrace for cpu 1'
	wait_for sh -c 'echo l >/proc/sysrq-trigger; grep -q kind=lockup /proc/nmiwatch/incidents'
	has 'kind=lockup cpu=1 .* excused=0 ' /proc/nmiwatch/incidents
}

test_beside_a_cpu_that_is_stuck_in_a_console_everything_returns() {
	need_direct_printing
	need_injector 4
	load watchdog_thresh_ms=$LOW_MS
	start 1 wedge
	wait_for is_found 1
	# The next CPU to call printk() waits for that console, and no later one does. Left to
	# chance, it can be ours, with a warning from a timer's interrupt.
	taskset -c 2 sh -c 'echo one more line >/dev/kmsg' &
	wait_for is_found 2
	exits 1 nmiwatch status
	exits 0 nmiwatch incidents
	exits 0 nmiwatch record -d 0.2
	exits 1 rmmod nmiwatch
	for setting in watchdog_thresh=1 watchdog_thresh_ms=300 stall_thresh_ms=50 shadow=1 \
		hardlockup_panic=1 panic_thresh_ms=1 hardlockup_all_cpu_backtrace=1 max_stack=9 \
		counters=cs source=timer watchdog_cpumask=0 nmi_watchdog=0; do
		echo ${setting#*=} >$KNOBS/${setting%=*}
	done
	exits 1 rmmod nmiwatch
	# It was stuck throughout.
	same "$(cell 1 state)" pending
}

run_tests
