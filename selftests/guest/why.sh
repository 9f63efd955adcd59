#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# nmiwatch why: who waits for whom, right now.
# shellcheck source=selftests/guest/hung_lib.sh
. "$(dirname "$0")/hung_lib.sh"

WHY=/proc/nmiwatch/why
KERNEL_ADDRESS='ffff[0-9a-f]{12}'

has_ended() {
	[ ! -e "/proc/$1" ] || is_in Z "$1"
}

# why [ARGUMENT]...: leaves its answer in "out". It cannot be killed if it hangs.
why() {
	nmiwatch why "$@" >out 2>errors &
	wait_for has_ended $!
	wait $! || [ $? = 1 ] || fail "it failed: $(cat errors)"
}

why_json() {
	why --json "$@"
	tr -d ' \n' <out >json
}

# place_of PID: the line and the column in which the answer first has that task.
place_of() {
	awk -v pid="pid $1 [(]" 'match($0, pid) { print NR, RSTART; exit }' out
}

# is_under PID PID: further down in the tree, and further in.
is_under() {
	# shellcheck disable=SC2046
	set -- "$1" "$2" $(place_of "$1") $(place_of "$2")
	if [ $# != 6 ] || [ "$3" -le "$5" ]; then
		fail "pid $1 is not under pid $2: $(cat out)"
	fi
}

# A chain of three: $waiter waits for $middle, and that for $holder.
make_a_chain() {
	block rwsem_write_sleep
	holder=$!
	block mutex_rwsem
	middle=$!
	block mutex_wait
	waiter=$!
}

shows_the_chain() {
	why "$@"
	is_under "$middle" "$holder"
	is_under "$waiter" "$middle"
	grep -m 1 inject_ out >first
	has inject_rwsem_write_sleep first
	has inject_mutex_rwsem out
	has inject_mutex_wait out
}

test_it_needs_no_threshold_and_puts_the_cause_on_top() {
	need_injector
	load
	make_a_chain
	for ms in 60000 3600000 0; do
		echo $ms >$KNOBS/hung_thresh_ms
		shows_the_chain
	done
	# Asking is no incident.
	lacks ' kind=hung ' $INCIDENTS
	! logged "$HUNG" || fail 'it has made a report'
}

test_json_has_the_verdict_and_the_chain() {
	need_injector
	load
	make_a_chain
	why_json $waiter
	has '"kind":"hung"' json
	has '"cpu":null' json
	has '"function":"inject_mutex_wait"' json
	has '"confidence":"(likely|proven)"' json
	has '"culprit":"inject_rwsem_write_sleep"' json
	has "\"culprit_pid\":$holder," json
	has '"culprit_stack":\[[^]]*"function":"inject_rwsem_write_sleep"' json
	grep -o '"chain":\[[^]]*\]' json | grep -oE '"(pid|waits_for)":[^,}]*' | cut -d : -f 2 >steps
	same "$(xargs <steps)" "$waiter mutex $middle rwsem $holder completion"
}

test_given_pids_it_shows_those_and_what_they_wait_for() {
	need_injector
	load
	make_a_chain
	block sleep
	other=$!
	sleep 1000 &
	idle=$!
	why
	has "pid $other \(" out
	lacks "pid $idle \(" out
	shows_the_chain $waiter
	lacks "pid $other \(" out
	why $other $idle
	has "pid $other \(" out
	has "pid $idle \(" out
	lacks "pid ($holder|$middle|$waiter) \(" out
	why_json $idle
	has '"kind":"task"' json
	lacks '"culprit":"' json
}

test_a_pid_that_is_none_is_refused() {
	load
	true &
	wait $!
	exits 2 nmiwatch why $!
	has "\b$!\b" out
	exits 2 nmiwatch why twelve
	has twelve out
	for case in "$!:No such process" 'x:Invalid argument' '1x:Invalid argument'; do
		exits 1 sh -c "echo ${case%:*} >$WHY"
		has "${case#*:}" out
	done
	exits 1 sh -c "for _ in \$(seq 257); do echo 1 || exit; done >$WHY"
	has 'too long' out
}

test_tasks_that_wait_alike_share_a_record() {
	need_injector
	load
	start 1 mutex_poll
	holder=$!
	start 0 mutex_crowd 100
	crowd=$(pid_of inject_crowd)
	wait_for sleeps_in D "$(echo "$crowd" | sort -n | tail -n 1)"
	cat $WHY >records
	same "$(grep -c '^incident .* comm=inject_crowd ' records)" 1
	has "^incident id=0 kind=hung .* comm=inject_crowd .* culprit=inject_mutex_poll .*culprit_pid=$holder\b" \
		records
	same "$(sed -nE 's/^(also|incident .* kind=hung) pid=([0-9]+) comm=inject_crowd .*/\2/p' records |
		sort -n | xargs)" "$(echo "$crowd" | sort -n | xargs)"
	why
	has '\b100 tasks' out
	at_most "$(wc -l <out)" 60 'the number of lines'
}

test_whoever_has_its_turn_at_a_busy_lock_is_not_blamed() {
	need_injector
	load
	start 0 slow_mutex 300
	for _ in 1 2 3; do
		why
		has 'is busy and changes hands' out
		lacks 'likely cause' out
	done
	release
}

test_it_returns_beside_a_cpu_that_is_stuck_with_interrupts_off() {
	need_nmi
	need_injector
	load
	start 1 mutex_spin
	holder=$!
	block mutex_wait
	waiter=$!
	wait_for cell_is 1 state stalled
	why
	grep -m 1 inject_ out >first
	has inject_mutex_spin first
	has 'cpu 1\b' out
	has "pid $waiter \(" out
	why_json $waiter
	has '"culprit":"inject_mutex_spin"' json
	has "\"culprit_cpu\":1,\"culprit_pid\":$holder," json
	cell_is 1 state stalled || fail 'cpu 1 was not stuck throughout'
}

test_it_returns_while_a_hung_task_holds_its_mmap_lock() {
	need_injector
	load
	block mmap_read_sleep
	reader=$!
	block mmap_write_sleep
	writer=$!
	# As ps does.
	cat /proc/$writer/cmdline >/dev/null &
	waiter=$!
	wait_for sleeps_in D $waiter
	why
	is_under $waiter $writer
	has inject_mmap_read_sleep out
	why_json $reader $writer $waiter
	has '"function":"inject_mmap_read_sleep"' json
	has '"culprit":"inject_mmap_write_sleep"' json
}

test_it_returns_while_a_hung_task_holds_a_filesystems_lock() {
	load
	hang_on_fuse
	why
	is_under "$waiter" "$holder"
	why_json "$waiter" "$holder"
	has "\"culprit_pid\":$holder," json
	kill "$server"
}

test_a_tasks_name_stays_text_in_the_tree_and_in_json() {
	need_injector
	load
	sh -c "printf 'a\\nforged \\033\"' >/proc/self/comm; echo sleep 0 >$INJECT" &
	await 'inject: sleep starts'
	wait_for sleeps_in D $!
	for option in -- --json; do
		why $option
		has 'a.+forged' out
		lacks "^forged|$(printf '\033')" out
	done
}

test_it_needs_root() {
	exits 2 "$here/as_nobody" plain nmiwatch why
	has root out
	load
	same "$(stat -c %a $WHY)" 600
	# The capability counts, and not just the mode.
	for mode in 600 666; do
		chmod $mode $WHY
		for who in plain perfmon; do
			exits 2 "$here/as_nobody" $who nmiwatch why
			has '(takes|needs) root' out
			exits 1 "$here/as_nobody" $who cat $WHY
		done
	done
}

all_answers() {
	why
	cat out $WHY
	why --json
	cat out
}

test_kptr_restrict_hides_addresses_at_2_and_keeps_the_names() {
	need_injector
	load
	make_a_chain
	set_sysctl kptr_restrict 1
	all_answers >answers
	has " lock=$KERNEL_ADDRESS" answers
	set_sysctl kptr_restrict 2
	all_answers >answers
	has ' culprit=inject_rwsem_write_sleep ' answers
	lacks "$KERNEL_ADDRESS| lock=" answers
}

test_it_loads_the_module_if_it_must() {
	need_injector
	make_a_chain
	[ ! -d /sys/module/nmiwatch ]
	shows_the_chain
}

run_tests
