#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a verdict rests on, and what it says where there is too little. ../bugs/ has the breadth.
# shellcheck source=selftests/guest/report_lib.sh
. "$(dirname "$0")/report_lib.sh"

INCIDENTS=/proc/nmiwatch/incidents

# Leaves the line of CPU 1's lockup in "incident".
read_lockup() {
	grep ' kind=lockup cpu=1 ' $INCIDENTS >incident
}

lockup_has() {
	grep -qE " kind=lockup cpu=1 .*$1" $INCIDENTS
}

# CPU 1 gets a lockup, and goes on waiting.
wait_for_the_object() {
	start 1 wait_for_object
	pulses_grow_by 8 1
	echo 1000 >$KNOBS/watchdog_thresh_ms
	wait_for lockup_has ended=0
}

# That one is busy under another lock.
wait_beside_a_bystander() {
	start 2 hold 1
	wait_for_the_object
}

blames_no_bystander() {
	lacks 'inject_hold .*holds (the|a) lock|holder: cpu 2' text
	read_lockup
	lacks 'culprit=inject_hold ' incident
}

test_a_holder_is_named_with_its_evidence_in_the_report_and_in_the_data() {
	prepare 4
	start 2 hold 1
	provoke masked_holder
	pulses_grow_by 20 3
	echo 1000 >$KNOBS/watchdog_thresh_ms
	wait_for lockup_has ' culprit=inject_hold_masked .* culprit_cpu=3 .* lock=ffff'
	has '^evidence cpu 1 waits for lock ffff[0-9a-f]+, and cpu 3 is on its way to unlock it in inject_hold_masked' \
		$INCIDENTS
	lockup_has ' confidence=likely '
	nmiwatch incidents --json | tr -d ' \n' >json
	has '"chain":\[\{"cpu":1,"pid":[0-9]+,"function":"inject_wait","waits_for":"lock","evidence":"unlock"\},\{"cpu":3,' json
	has '"culprit_cpu":3,"culprit_pid":[1-9]' json
	has '"culprit_stack":\[[^]]*"function":"inject_hold_masked"' json
	has '"lock":\{"address":"[0-9a-fx]+"' json
	read_log
	grep -A 1 '^nmiwatch: likely cause' text | grep -v '^nmiwatch: likely cause\|^--' >seconds
	has '^nmiwatch: evidence: (likely|proven); ' seconds
	lacks '^nmiwatch: [^e]' seconds
}

test_a_lock_inside_an_object_has_its_cache_and_offset() {
	prepare 3
	start 2 hold_unseen
	start 1 wait_for_object
	report 1
	has '^nmiwatch: waiting for one lock.* at offset 72 in an object of slab kmalloc-(rnd-[0-9]+-)?512[)]' text
	lockup_has ' lock_cache=kmalloc-[-a-z0-9]*512 lock_offset=72'
}

test_a_task_that_sleeps_on_the_lock_is_found_without_a_complaint() {
	prepare 4
	start 3 sleeper
	wait_beside_a_bystander
	wait_for lockup_has ' culprit=inject_sleep_on_lock '
	await "likely cause: inject_sleep_on_lock $OURS on cpu 3, which went to sleep holding the lock"
	has '^step pid=[0-9]+ function=inject_sleep_on_lock' $INCIDENTS
	blames_no_bystander
}

# A timer stands in for the heartbeat in which a hogged CPU prints the report.
test_a_passing_interrupt_that_has_the_locks_address_makes_no_suspect() {
	prepare 4
	start 3 sleeper
	start 2 onlooker
	wait_for_the_object
	await "likely cause: inject_sleep_on_lock $OURS on cpu 3"
	has '^nmiwatch: waiting for one lock' text
	lacks 'holder: cpu 2|suspects: inject_onlooker' text
}

need_complaints() {
	grep -qw __schedule_bug /proc/kallsyms || skip 'the kernel does not count preemption'
	grep -qw preempt_schedule /proc/kallsyms || skip 'the kernel does not count preemption'
	[ "$(cat /proc/sys/kernel/panic_on_warn)" = 0 ] || skip 'a complaint would panic'
}

test_scheduling_while_atomic_is_cited_with_the_sleepers_function() {
	need_complaints
	prepare 4
	tolerate 'BUG: scheduling while atomic'
	start 3 sleeper 1
	wait_beside_a_bystander
	await '^nmiwatch: the kernel said earlier: BUG: scheduling while atomic: inject/'
	has "^nmiwatch: likely cause: inject_sleep_on_lock $OURS on cpu 3, which went to sleep" text
	has '^nmiwatch: evidence: likely; .* pid [0-9]+ slept in atomic context' text
	blames_no_bystander
}

test_a_lock_that_was_left_locked_is_blamed_on_nobody() {
	need_complaints
	prepare 4
	tolerate 'BUG: scheduling while atomic'
	start 3 leak
	wait_beside_a_bystander
	await '^nmiwatch: cause not found: no stuck CPU is on its way to unlock the lock'
	await '^nmiwatch: the kernel said earlier: (BUG: scheduling while atomic|note): inject'
	has '^nmiwatch: cause not found: .* pid [0-9]+ .*exited' text
	release
	wait_for ended
	read_log
	blames_no_bystander
	has ' confidence=unknown ' incident
}

test_a_poller_is_not_blamed_once_its_writer_has_gone_to_sleep() {
	prepare 3
	start 2 answer_late 1000
	start 1 await_answer
	wait_for grep -q ' kind=stall cpu=2 .* ended=1 ' $INCIDENTS
	report 1
	has '^nmiwatch: cause not found: cpu 1 polls memory' text
	lacks 'likely cause: inject_await_answer' text
}

test_five_loops_round_one_slow_callee_have_five_signatures() {
	need_nmi
	need_injector
	load watchdog_thresh=1
	for nr in 0 1 2 3 4; do
		start 1 slow_callee $nr
		wait_for lockup_has ended=0
		release
		wait_for ended
	done
	nmiwatch incidents --json | tr -d ' \n' >json
	same "$(grep -o '"signature":"[^"]*","kind":"lockup"' json | cut -d '"' -f 4 | xargs)" \
		"$(seq 0 4 | sed s/^/inject_owner_/ | xargs)"
}

test_a_slow_instruction_in_a_loop_gets_no_hint_at_hardware() {
	prepare 2
	guilty=inject_slow_instruction
	start 1 slow_instruction
	report 1
	blames 1 'which keeps interrupts off'
	has '^nmiwatch: it loops' text
	lacks 'one instruction|hardware' text
}

test_a_sample_in_a_thunk_has_its_callers() {
	is_x86 || skip 'only x86 has thunks'
	prepare 2
	start 1 indirect
	pulses_grow_by 200
	report 1
	grep -A 2 '^stack' $INCIDENTS | grep -A 1 -E '^ (__pi_)?(__x86|srso|its)_.*thunk' >thunks ||
		skip 'no sample is in a thunk'
	lacks '^(stack|incident)' thunks
	has '^ inject_indirect' thunks
}

# The clock is read through a pointer. A few samples in a thousand find that jump all but made.
test_the_target_of_a_retpoline_is_not_taken_for_a_caller() {
	is_x86 || skip 'only x86 has thunks'
	prepare 2
	exits 0 nmiwatch record -C 1 -F 1997 -o p.folded -- \
		taskset -c 1 sh -c "echo indirect 4000 >$INJECT"
	sed 's/_\[k\]//g' p.folded | grep -o ';inject_indirect;ktime_get_mono_fast_ns;.*' >clock
	grep -vE '_ns;[^;]*(read|clock)[^;]*;' clock >others
	lacks '_ns;.*;[^;]*thunk[^;]* ' others
}

# Its code is looked at again and again, most often early on.
test_a_holder_that_is_often_in_a_thunk_is_always_on_its_way_to_the_unlock() {
	prepare 3
	for _ in 1 2; do
		start 2 indirect
		start 1 wait
		wait_for grep -q '^step cpu=1 .* evidence=unlock' /proc/nmiwatch/why
		for _ in $(seq 8); do
			cat /proc/nmiwatch/why
		done >answers
		lacks ' evidence=object' answers
		release
	done
}

run_tests
