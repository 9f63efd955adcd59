#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Stretches in the kernel that take interrupts, but keep the scheduler out.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

INCIDENTS=/proc/nmiwatch/incidents
TRACING=/sys/kernel/tracing

# persist BUG [ARG]: on CPU 1, for 250 fast pulses, however often the host takes the CPU away.
persist() {
	start 1 "$@"
	task=$!
	pulses_grow_by 250
	echo release >$INJECT
	wait $task
}

# A stretch is logged at the first pulse after it, for which an idle CPU can wait seconds.
catch_up() {
	taskset -c 1 sh -c 'while :; do :; done' &
	pulses_grow_by 2
	kill $!
}

# is_kept FUNCTION: leaves its line in "incident".
is_kept() {
	catch_up
	has " kind=nosched cpu=1 .* function=$1 " $INCIDENTS
	grep " kind=nosched cpu=1 .* function=$1 " $INCIDENTS | tail -n 1 >incident
}

# has_none PATTERN
has_none() {
	catch_up
	lacks " kind=nosched .*$1" $INCIDENTS
}

is_preemptible() {
	uname -v | grep -qwE 'PREEMPT(_RT)?' || grep -qsE '[(](full|lazy)[)]' /sys/kernel/debug/sched/preempt
}

# metric NAME
metric() {
	nmiwatch status --prometheus | awk -v name="nmiwatch_$1" '$1 == name { print $2 }'
}

test_a_loop_is_kept_with_its_owner_in_every_output_and_is_no_stall() {
	need_injector
	load stall_thresh_ms=100
	same "$(metric 'incidents_total{kind="nosched"}')" 0
	echo "echo >$TRACING/set_event; echo >$TRACING/trace" >>undo
	echo nmiwatch:stall >$TRACING/set_event
	persist atomic
	is_kept inject_dawdle
	set_knob nmi_watchdog 0
	has " pid=$task comm=sh .* ended=1 .* culprit=inject_dawdle " incident
	at_least "$(sed 's/.* length_us=\([0-9]*\).*/\1/' incident)" 100000 'the length'
	has ' stall: kind=nosched cpu=1 ' $TRACING/trace
	exits 0 nmiwatch incidents -o all.folded
	has "^  worst: .* nosched on cpu 1, .* pid $task " out
	has '^sh;.*;inject_dawdle_\[k\];inject_pause_\[k\]' all.folded
	nmiwatch incidents --json | tr -d ' \n' >json
	has '"signature":"inject_dawdle","kind":"nosched","cpu":1,' json

	# A busy host adds incidents of its own, but to both sides.
	count=$(grep -c ' kind=nosched ' $INCIDENTS)
	same "$(metric 'incidents_total{kind="nosched"}')" "$count"
	same "$(metric stall_duration_seconds_count)" "$(grep -c ' kind=stall ' $INCIDENTS)"
	us=$(sed -n 's/.* kind=nosched .* length_us=\([0-9]*\).*/\1/p' $INCIDENTS |
		awk '{ us += $1 } END { print us }')
	near "$(metric nosched_seconds_total | awk '{ printf "%d", $1 * 1000000 }')" "$us" 1 'the sum'
	nmiwatch status --json | tr -d ' \n' >json
	has "\"nosched\":$count,.*\"nosched_us\":[1-9]" json
}

test_a_task_that_waits_under_the_timer_source_makes_one_too() {
	need_injector
	load stall_thresh_ms=100 source=timer
	taskset -c 1 sh -c 'while :; do :; done' &
	persist atomic
	is_kept inject_dawdle
}

test_a_plain_loop_makes_one_if_the_kernel_cannot_preempt_it() {
	! is_preemptible || skip 'here it can'
	need_injector
	load stall_thresh_ms=100
	persist dawdle
	is_kept inject_dawdle
}

test_a_preemptible_loop_makes_none() {
	is_preemptible || skip 'the kernel is not preemptible'
	need_injector
	load stall_thresh_ms=100
	inject 1 dawdle 600
	has_none inject_dawdle
	persist atomic
	is_kept inject_dawdle
}

test_a_softirq_on_an_idle_cpu_makes_one() {
	! is_preempt_rt || skip 'here a softirq can be preempted'
	need_injector
	load stall_thresh_ms=100
	persist timer_on_idle
	is_kept inject_slow_timer
}

test_a_task_that_has_its_cpu_to_itself_makes_none() {
	need_injector
	load stall_thresh_ms=100
	inject 1 toil 600
	inject 1 real_time 600
	inject 1 atomic 600 5
	taskset -c 1 "$here/busy" steady 400
	exits 143 timeout 0.6 taskset -c 1 dd if=/dev/zero of=/dev/null bs=64k
	has_none 'cpu=1 '
}

test_a_stall_or_a_hog_is_not_one_as_well() {
	need_injector
	load stall_thresh_ms=100
	inject 1 atomic_then_masked 600 10
	has_none 'cpu=1 '
	set_knob watchdog_thresh_ms 400
	start 1 atomic
	await '^nmiwatch: hog on cpu 1'
	pulses_grow_by 250
	release
	await 'cpu 1 hog ended'
	has_none 'cpu=1 '
}

test_short_masked_sections_are_part_of_one_and_so_is_the_time_before_a_stall() {
	need_nmi
	need_injector
	load stall_thresh_ms=100
	persist atomic_masked 1
	wait_for grep -q " kind=nosched cpu=1 pid=$task " $INCIDENTS
	inject 1 atomic_then_masked 1600 800
	is_kept inject_dawdle
	at_most "$(sed 's/.* length_us=\([0-9]*\).*/\1/' incident)" 900000 'the length'
	has ' kind=stall cpu=1 .* function=inject_masked_part ' $INCIDENTS
}

some_are_dropped() {
	inject 1 atomic 1000 50
	grep -q '^dropped_nosched count=[1-9]' $INCIDENTS
}

test_a_flood_evicts_only_its_own_kind_and_a_threshold_of_zero_keeps_none() {
	need_injector
	load stall_thresh_ms=0
	inject 1 atomic 600
	lacks kind=nosched $INCIDENTS
	set_knob stall_thresh_ms 20
	wait_for some_are_dropped
	set_knob nmi_watchdog 0
	same "$(grep -c ' kind=nosched ' $INCIDENTS)" 32
	exits 0 nmiwatch incidents
	has "Dropped for room: .*, nosched $(($(metric 'incidents_total{kind="nosched"}') - 32))\.\$" out
}

run_tests
