#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Sources that die while they are in use.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

counter_dies() {
	need_cycle_nmi
	need_injector
	load watchdog_thresh=1
	start 1 dead_pmu "$1"
	await 'cpu 1: degraded: the cycle counter has stopped'
	echo "noticed after $(ms_between 'dead_pmu starts' 'cpu 1: degraded' <log) ms"
	wait_for grep -qE '^1 +timer .* degraded +yes ' $STATUS
	release
	wait_for grep -qE '^1 +cycles .* watching ' $STATUS
	finds_a_lockup_on 1
}

test_a_counter_that_stops_is_replaced_and_taken_back() {
	counter_dies 0
}

test_a_counter_that_loses_its_interrupt_is_replaced_and_taken_back() {
	counter_dies 1
}

test_a_counter_whose_period_perf_runs_again_is_kept() {
	need_cycle_nmi
	need_injector
	load watchdog_thresh=1
	wait_for cell_is 1 source cycles
	start 1 spent_period
	pulses_grow_by 12
	release
	read_log
	lacks 'counter has stopped' text
}

test_a_dead_timer_is_no_lockup_and_its_buddy_stands_in() {
	need_injector
	for source in auto timer; do
		load_to_panic source=$source
		start 1 dead_timer
		wait_for grep -qE '^1 .* degraded +yes .*its timer is dead' $STATUS
		set_knob max_stack 32
		pulses_grow_by 20
		release
		wait_for sh -c "! grep -q 'timer is dead' $STATUS"
		wait_for unload
	done
}

run_tests
