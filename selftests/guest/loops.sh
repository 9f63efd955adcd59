#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Hogs that do schedule: a softirq's callback that keeps coming back, and an RCU reader that loops.
# shellcheck source=selftests/guest/report_lib.sh
. "$(dirname "$0")/report_lib.sh"

INCIDENTS=/proc/nmiwatch/incidents
PREEMPT=/sys/kernel/debug/sched/preempt
RECEIVED=/sys/class/net/lo/statistics/rx_packets
THRESH_MS=400

watch_loops() {
	need_injector "${1:-2}"
	load watchdog_thresh_ms=$THRESH_MS
}

need_network() {
	[ -d /sys/class/net/lo ] || skip 'no network'
}

# preempt MODE: until the test ends.
preempt() {
	need_consent 2
	! is_preempt_rt || [ "$1" != full ] || return 0
	grep -qsw "$1" $PREEMPT || skip "no preempt=$1"
	echo "echo $(sed 's/.*(\(.*\)).*/\1/' $PREEMPT) >$PREEMPT" >>"$scratch/undo"
	echo "$1" >$PREEMPT
}

# compete CPU: sets $rival.
compete() {
	taskset -c "$1" sh -c 'while :; do :; done' &
	rival=$!
}

# is_named FUNCTION WORDS: ends the bug once it is reported.
is_named() {
	await "^nmiwatch: likely cause: $1 $OURS on cpu [0-9]+, $2"
	[ -z "${rival-}" ] || kill "$rival"
	release
	await '^nmiwatch: cpu [0-9]+ hog ended'
	has "kind=hog .* function=$1 .* culprit=$1 " $INCIDENTS
	same "$(grep -c '^nmiwatch: hog on cpu' text)" 1
	at_least "$(sed -n 's/^nmiwatch: cpu .* for \([0-9]*\) ms.*(threshold 800 ms.*/\1/p' text)" 800
	has "^ $1\\+" text
	lacks 'no context switch|does not schedule' text
	nmiwatch explain log >out
	has "$1 $OURS on cpu [0-9]+, " out
}

callback_is_named() {
	is_named "$1" 'whose softirq comes back as soon as it has run$'
	has '^nmiwatch: cpu 1 has had softirq work for [0-9]+ ms without a break' text
}

reader_is_named() {
	is_named "$1" 'which does not leave its RCU read-side section$'
	has '^nmiwatch: cpu [0-9]+ runs a task that has been in one RCU read-side section for' text
}

# These pulses take four thresholds, unless they come fast because it is under suspicion.
is_no_hog() {
	pulses_grow_by 50
	sleep 1
	lacks "kind=hog .*${1-}" $INCIDENTS
}

test_a_tasklet_that_only_raises_itself_is_named() {
	watch_loops
	start 1 tasklet
	callback_is_named inject_tasklet_again
}

test_a_slow_tasklet_is_named_while_it_shares_its_cpu() {
	watch_loops
	compete 1
	start 1 tasklet 3000
	callback_is_named inject_tasklet_again
}

test_a_bh_work_item_that_queues_itself_is_named() {
	grep -qw bh_worker /proc/kallsyms || skip 'no BH workqueues'
	watch_loops
	start 1 bh_work
	callback_is_named inject_bh_work_again
}

test_a_poll_that_never_completes_is_named() {
	need_network
	watch_loops
	start 1 poll 20
	callback_is_named inject_poll_again
}

test_a_poll_that_delivers_packets_is_no_hog() {
	need_network
	watch_loops
	start 1 packets
	is_no_hog
}

test_a_tasklet_that_interrupts_feed_is_no_hog() {
	watch_loops 3
	start 2 fed_tasklet 1
	is_no_hog
}

test_a_tasklet_that_a_task_feeds_is_no_hog() {
	watch_loops
	start 1 fed_tasklet 1
	is_no_hog
}

test_a_tasklet_that_takes_breaks_is_no_hog() {
	watch_loops
	start 1 tasklet_bursts 20
	is_no_hog
}

test_loopback_traffic_is_no_hog() {
	need_network
	need_programs stress-ng
	watch_loops
	ip link set lo up
	before=$(cat $RECEIVED)
	timeout -s KILL "$PATIENCE" stress-ng -q --udp 1 --udp-flood 1 --taskset 1 -t 4
	at_least $(($(cat $RECEIVED) - before)) 100 packets
	lacks kind=hog $INCIDENTS
}

test_a_preemptible_reader_that_loops_is_named() {
	preempt full
	watch_loops
	start 1 rcu_reader
	reader_is_named inject_reader
}

test_a_reader_is_followed_from_cpu_to_cpu() {
	preempt full
	watch_loops 3
	start 1 rcu_reader
	reader=$!
	while taskset -p 4 $reader && sleep 0.1 && taskset -p 2 $reader; do
		sleep 0.1
	done >/dev/null 2>&1 &
	rival=$!
	# It is not reported again from the other CPU.
	await '^nmiwatch: hog on cpu'
	pulses_grow_by 30
	reader_is_named inject_reader
}

test_a_reader_that_yields_in_its_loop_is_named() {
	preempt voluntary
	watch_loops
	compete 1
	start 1 yielding_rcu_reader
	reader_is_named inject_yielding_reader
}

test_a_reader_that_cannot_be_preempted_is_an_ordinary_hog() {
	preempt voluntary
	watch_loops
	start 1 rcu_reader
	await "^nmiwatch: likely cause: inject_reader $OURS on cpu 1, which does not schedule"
	release
	await 'cpu 1 hog ended'
	has '^nmiwatch: cpu 1 in the kernel for [0-9]+ ms with interrupts on and no context switch' text
	lacks 'read-side' text
}

test_short_sections_are_no_hog_while_a_reader_holds_up_the_grace_period() {
	preempt full
	watch_loops 3
	compete 1
	start 1 rcu_sections 10000
	start 2 rcu_reader
	await '^nmiwatch: hog on cpu 2'
	is_no_hog inject_sections
}

test_a_reader_that_is_preempted_is_no_possible_holder() {
	need_nmi
	preempt full
	watch_loops 3
	start 2 rcu_reader
	await '^nmiwatch: hog on cpu 2'
	# No other CPU holds this lock, so one that could would get the blame.
	provoke relock
	await_whole_report
	has '^nmiwatch: waiting for (one|a) lock' text
	lacks 'holder: cpu 2' text
}

run_tests
