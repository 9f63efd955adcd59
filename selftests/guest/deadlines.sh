#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# How late a report may come, and how far off a length may be.
# shellcheck source=selftests/guest/report_lib.sh
. "$(dirname "$0")/report_lib.sh"

INCIDENTS=/proc/nmiwatch/incidents
# At the default settings.
PERIOD_MS=50

prepare_to_time() {
	need_steady_time
	need_nmi
	# QEMU's arm64 delivers an overflow on time only when something reads the counter.
	is_x86 || skip 'under --icount this counter is late'
	need_injector
	load "$@"
}

# is_on_time CPU MS: a lockup at this threshold.
is_on_time() {
	move_to_cpu $((1 - $1))
	mark_log
	inject "$1" spin $(($2 * 12 / 10))
	await "cpu $1 recovered"
	between "$(ms_between 'spin starts' "$HEADLINE $1" <log)" "$2" $(($2 * 11 / 10)) \
		"the delay on cpu $1"
}

# At full speed, with that speed measured.
race() {
	set_speed 4000
	inject "$1" toil 200
}

test_a_lockup_is_reported_within_a_tenth_of_the_threshold_on_every_cpu() {
	prepare_to_time
	for ms in 500 1000; do
		set_knob watchdog_thresh_ms $ms
		for stuck in 0 1 0 1; do
			is_on_time $stuck $ms
		done
	done
}

test_a_lockup_is_reported_on_time_at_the_default_threshold() {
	prepare_to_time
	start 1 spin
	await_whole_report
	between "$(ms_between 'spin starts' "$HEADLINE 1" <log)" 10000 10100 'the delay'
}

# Its counter stops, so it is for the buddy to find it, which comes every quarter of a threshold.
test_a_cpu_that_has_halted_is_seen_to_be_stalled_within_3_s() {
	prepare_to_time
	for pause in 0.3 0.8 1.3 1.8 2.3; do
		sleep $pause
		start 1 halt
		sleep 2.8
		cell_is 1 state stalled || fail "after $pause s: $(cat $STATUS)"
		release
	done
}

test_a_lockup_is_reported_on_time_just_after_the_clock_has_fallen_fivefold() {
	need_speeds
	prepare_to_time watchdog_thresh=1
	for stuck in 0 1 1 1; do
		race $stuck
		set_speed 800
		is_on_time $stuck 1000
	done
}

test_a_lockup_is_reported_on_time_when_the_clock_falls_or_rises_during_it() {
	need_speeds
	prepare_to_time watchdog_thresh=1
	race 1
	for mhz in 800 4000; do
		mark_log
		start 1 spin
		sleep 0.2
		set_speed $mhz
		await_whole_report
		between "$(ms_between 'spin starts' LOCKUP <log)" 1000 1100 "the delay at $mhz MHz"
	done
}

# stalls_are_timed COUNT COMMAND...: each of 500 ms, and each after COMMAND.
stalls_are_timed() {
	count=$1
	shift
	for _ in $(seq "$count"); do
		"$@"
		inject 1 spin 500
	done
	sed -n 's/.* length_us=\([0-9]*\) uncertainty_us=\([0-9]*\) .*function=inject_spin .*/\1 \2/p' \
		$INCIDENTS >lengths
	same "$(wc -l <lengths)" "$count"
	while read -r length uncertainty; do
		between $((length / 1000)) $((500 - 2 * PERIOD_MS)) 501 'the length'
		at_least $((length + uncertainty)) 499000 'its upper bound'
	done <lengths
}

test_a_stall_is_timed_to_within_two_periods() {
	prepare_to_time
	stalls_are_timed 3 sleep 0.11
}

# A stretch is seen from the first pulse in it, which under "timer" can take two and a half periods.
test_a_nosched_is_timed_to_within_three_periods_and_shorter_ones_do_not_add_up() {
	prepare_to_time
	inject 1 atomic 1000 190
	inject 1 atomic_asked 700 170
	lacks kind=nosched $INCIDENTS
	for ms in 350 400 450; do
		inject 1 atomic $ms
		sleep 0.2
	done
	sed -n 's/.* kind=nosched .* length_us=\([0-9]*\) uncertainty_us=\([0-9]*\) .*=inject_dawdle .*/\1 \2/p' \
		$INCIDENTS >lengths
	for ms in 350 400 450; do
		read -r length uncertainty
		between $((length / 1000)) $((ms - 3 * PERIOD_MS)) $ms 'the length'
		at_least $((length + uncertainty)) $((ms * 999)) 'its upper bound'
	done <lengths
}

fall() {
	race 1
	set_speed 800
}

test_a_stall_keeps_its_length_just_after_the_clock_has_fallen_fivefold() {
	need_speeds
	prepare_to_time
	stalls_are_timed 8 fall
}

test_the_counts_over_a_lockup_are_within_1_percent() {
	prepare_to_time watchdog_thresh_ms=300 counters=cpu-clock
	inject 1 spin 500
	await 'cpu 1 recovered'
	sed -n 's/^counter name=cpu-clock span_us=\([0-9]*\) count=/\1 /p' $INCIDENTS >pair
	read -r span_us count <pair
	between $((span_us / 1000)) 270 330 'their span, which ends at the report'
	near $((count / 1000)) "$span_us" 1 'the clock'
}

test_a_hog_is_reported_within_a_tenth_of_two_thresholds() {
	prepare_to_time watchdog_thresh_ms=500
	start 1 hog
	await '^nmiwatch: hog on cpu 1'
	between "$(ms_between 'hog starts' 'hog on cpu' <log)" 1000 1100 'the delay'
}

test_with_every_cpu_stuck_each_is_found_on_time_and_the_holder_is_named() {
	need_cycle_nmi
	prepare_to_time watchdog_thresh=1
	# No CPU is left to end it.
	for holder in 0 1; do
		mark_log
		move_to_cpu $((1 - holder))
		BUG_MS=1500 start $holder hold_masked
		echo wait 0 >$INJECT
		wait
		await "cpu $holder recovered"
		between "$(ms_between 'hold_masked starts' "$HEADLINE" <log)" 1000 1100 'the delay'
		has "^nmiwatch: likely cause: inject_hold_masked $OURS on cpu $holder" text
		has "^nmiwatch: waiting for one lock, in inject_wait $OURS: cpus $((1 - holder)) " text
		lacks 'likely cause: inject_wait|cause not found' text
	done
	same "$(cell 0 lockups) $(cell 1 lockups)" '2 2'
}

test_a_verdict_on_a_lock_comes_within_the_same_bound() {
	need_steady_time
	need_nmi
	need_injector 3
	load watchdog_thresh=1
	start 2 hold
	mark_log
	start 1 wait
	await '^nmiwatch: evidence: '
	has '^nmiwatch: likely cause: inject_hold ' text
	between "$(ms_between 'wait starts on cpu 1' 'nmiwatch: evidence: ' <log)" 1000 1100 'the delay'
}

test_a_lock_that_is_handed_over_gets_its_verdict_then() {
	need_steady_time
	need_nmi
	need_injector 3
	load watchdog_thresh=1
	BUG_MS=3000 start 2 hold_unseen
	# Its loop polls, so it has to be clearly the older, or it might be waiting for the waiter.
	pulses_grow_by 8 2
	start 1 wait_for_object
	await 'later verdict on cpu 1'
	await '^nmiwatch: evidence: proven; cpu 1 waits for lock .* left its loop just as the wait ended'
	has '^nmiwatch: cause not found: nothing proves who holds the lock' text
	has "^nmiwatch: evidence: unknown; suspects: inject_hold_unseen .nmiwatch_inject.; to settle it: ." text
	has "^nmiwatch: likely cause: inject_hold_unseen .nmiwatch_inject. on cpu 2, which holds the lock" text
	has 'kind=lockup cpu=1 .* culprit=inject_hold_unseen .* confidence=proven culprit_cpu=2 ' \
		/proc/nmiwatch/incidents
	exits 0 nmiwatch explain --json log
	has '"confidence":"proven"' out
}

# Each of its items is over before the next look, unless a host holds the worker up.
test_a_flush_does_not_lead_to_a_worker_that_only_one_look_has_found() {
	need_steady_time
	need_injector
	load hung_thresh_ms=1000
	start 0 backlog
	await "^nmiwatch: hung task: pid $! "
	release
	await '^nmiwatch: hang of '
	has '^nmiwatch: cause not found: it waits for a workqueue, and nothing shows who' text
	lacks 'comm=kworker' $INCIDENTS
}

run_tests
