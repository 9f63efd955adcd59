#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Hung tasks: when they are reported, and what is blamed. ../bugs/ has the breadth.
# shellcheck source=selftests/guest/hung_lib.sh
. "$(dirname "$0")/hung_lib.sh"

THRESH_MS=300

# detect PID: leaves that task's incident in "incident".
detect() {
	echo $THRESH_MS >$KNOBS/hung_thresh_ms
	wait_for is_hung "$1"
	# Time for a second report, which there should not be.
	usleep $((2000 * THRESH_MS))
	record_of "$1" $INCIDENTS >incident
}

all_have_ended() {
	! grep -q ' kind=hung .* ended=0 ' $INCIDENTS
}

# read_report PATTERN: leaves the one report that has it in "report".
# A slow machine adds reports of its own.
read_report() {
	wait_for all_have_ended
	read_log
	awk -v pattern="$1" '
		function close_report() { if (report ~ pattern) printf "%s", report; report = "" }
		/^nmiwatch: (hung task: |hang of |later verdict )/ { close_report() }
		/^nmiwatch: hung task: / || report != "" && /^( |nmiwatch: )/ { report = report $0 "\n" }
		END { close_report() }' text >report
	[ "$(grep -c "$HUNG" report)" = 1 ] || fail "there is not just one report with '$1'"
}

# report PID: get the report of the bug that this task is caught in, and end the bug.
report() {
	detect "$1"
	release
	read_report nmiwatch_inject
}

# blames FUNCTION PID: in the report and in the incident. Both may be patterns.
blames() {
	has "^nmiwatch: likely cause: $1( \[[a-z0-9_]+\])? in pid $2 \(" report
	grep -A 1 '^nmiwatch: likely cause' report | sed 1d >evidence
	has '^nmiwatch: evidence: (likely|proven)' evidence
	has "^incident .* culprit=$1 .*confidence=(likely|proven) .*culprit_pid=$2( |\$)" incident
}

blames_no_function() {
	has '^nmiwatch: cause not found: ' report
	has '^nmiwatch: evidence: unknown' report
	lacks 'likely cause|^nmiwatch: culprit' report
	has '^incident .* confidence=unknown' incident
	lacks ' culprit=' incident
}

# in_order PATTERN...: the first line of the report for each comes after that for the one before.
in_order() {
	last=0
	for pattern; do
		has "$pattern" report
		line=$(grep -nE -m 1 -e "$pattern" report | cut -d : -f 1)
		[ "$line" -gt "$last" ] || fail "'$pattern' comes too early"
		last=$line
	done
}

test_a_waiter_is_reported_once_with_its_cause_and_not_early_and_so_is_its_end() {
	need_injector
	load hung_thresh_ms=1000
	start 1 mutex_poll
	holder=$!
	start 0 mutex_wait
	waiter=$!
	await "$HUNG $waiter "
	wait_for is_hung $waiter
	sleep 1.5
	record_of $waiter $INCIDENTS >incident
	! logged "hang of pid $waiter " || fail 'it has ended before the release'
	release
	await "^nmiwatch: hang of pid $waiter ended after"
	read_report nmiwatch_inject

	in_order "$HUNG $waiter \(sh\)\$" \
		"^nmiwatch: pid $waiter asleep for [0-9]{4,} ms without running \(threshold 1000 ms\)" \
		"^nmiwatch: kind: waiting for a mutex, in inject_mutex_wait $OURS" \
		'^nmiwatch: likely cause' \
		"^nmiwatch: culprit: pid $holder \(sh\), .*, in inject_mutex_poll $OURS" \
		'^ inject_mutex_poll\+' '^ inject_mutex_wait\+'
	blames inject_mutex_poll $holder
	at_least "$(ms_between 'mutex_wait starts' "hung task: pid $waiter " <log)" 1000 'the delay'
	sed -n "s/^nmiwatch: hang of pid $waiter ended after \([0-9]*\) ms\$/\1/p" text >length
	same "$(wc -l <length)" 1
	between "$(cat length)" 2000 "$(ms_between 'mutex_wait starts' "hang of pid $waiter " <log)" \
		'the length'
	! is_hung $holder || fail 'the holder, which polls, counts as hung'
}

test_the_incident_has_the_chain_and_is_counted() {
	prepare
	start 1 mutex_poll
	holder=$!
	block mutex_wait
	waiter=$!
	report $waiter
	has "^incident .* kind=hung pid=$waiter comm=sh .* ended=0 .* symptom=sleep function=inject_mutex_wait " \
		incident
	has "^step pid=$waiter comm=sh function=inject_mutex_wait .* waits_for=mutex evidence=owner" \
		incident
	has "^step pid=$holder comm=sh function=inject_mutex_poll " incident
	lacks ' culprit_cpu=' incident
	has " kind=hung pid=$waiter .* ended=1 .* culprit=inject_mutex_poll " $INCIDENTS

	echo 0 >$KNOBS/hung_thresh_ms
	has "^incidents kind=hung count=$(grep -c ' kind=hung ' $INCIDENTS)\$" /proc/nmiwatch/causes
	has '^verdicts kind=hung confidence=(likely|proven) culprit=inject_mutex_poll count=1$' \
		/proc/nmiwatch/causes
	nmiwatch incidents --json | tr -d ' \n' >json
	has '"kind":"hung"' json
	has '"cpu":null' json
	has "\"culprit_pid\":$holder," json
	has "\"chain\":\[\{[^}]*\"pid\":$waiter,[^}]*\"waits_for\":\"mutex\"[^}]*\},\{[^}]*\"pid\":$holder," json
	nmiwatch explain --json log | tr -d ' \n' >json
	has '"kind":"hung"' json
	has '"culprit":"inject_mutex_poll"' json
}

test_many_waiters_make_one_report_with_the_cause_first_and_the_victims_in_groups() {
	prepare
	block rwsem_write_sleep
	holder=$!
	block rwsem_read_wait
	reader=$!
	block mutex_rwsem
	middle=$!
	block mutex_wait
	first=$!
	block mutex_wait
	second=$!
	start 0 mutex_crowd 3
	for pid in $(pid_of inject_crowd); do
		wait_for sleeps_in D "$pid"
	done
	report $first

	blames inject_rwsem_write_sleep $holder
	grep '^step ' incident | sed 's/.* pid=\([0-9]*\) .*waits_for=\([a-z]*\).*/\1 \2/' >steps
	same "$(xargs <steps)" "$first mutex $middle rwsem $holder completion"
	cause="^nmiwatch: culprit: pid $holder \(sh\), waiting for a completion, in inject_rwsem_write_sleep"
	for victims in "3 tasks waiting for a mutex, in inject_crowd_wait $OURS: pids " \
		"2 tasks waiting for a mutex, in inject_mutex_wait $OURS: pids ($first, $second|$second, $first)" \
		"1 task waiting for an rwsem, in inject_rwsem_read_wait $OURS: pid $reader"; do
		in_order "$cause" '^ inject_rwsem_write_sleep\+' "^nmiwatch: $victims"
	done
	has "pid $middle\b" report
	same "$(grep -c '^ inject_crowd_wait+' report)" 1
	wait_for logged '^nmiwatch: hang of pid'
	same "$(grep -c "^nmiwatch: hang of pid $(sed -n '1s/.* pid \([0-9]*\) .*/\1/p' report) " text)" 1
}

test_two_causes_make_two_reports() {
	prepare
	start 1 mutex_poll 0
	one=$!
	block mutex_wait 0
	first=$!
	block mutex_sleep 1
	other=$!
	block mutex_wait 1
	second=$!
	detect $second
	release
	read_report inject_mutex_sleep
	blames inject_mutex_sleep $other
	lacks "pids? ($one|$first)\b" report
	record_of $first $INCIDENTS >incident
	read_report inject_mutex_poll
	blames inject_mutex_poll $one
}

test_a_waiter_that_comes_later_joins_the_hang_and_makes_no_report() {
	prepare
	start 1 mutex_poll
	holder=$!
	block mutex_wait
	detect $!
	block mutex_wait
	report $!
	blames inject_mutex_poll $holder
}

# But for the one that asks.
all_sleep() {
	grep -qx 'procs_running 1' /proc/stat
}

test_a_hang_goes_on_while_a_victim_is_yet_to_reach_the_threshold() {
	prepare
	start 1 mutex_poll
	echo 5000 >$KNOBS/hung_thresh_ms
	block mutex_wait_killable
	first=$!
	sleep 1
	block mutex_wait
	second=$!
	await "$HUNG"
	kill -9 $first
	wait_for is_hung $second
	read_log
	same "$(grep -c "$HUNG" text)" 1
}

test_2000_waiters_make_one_report_of_8_kb_at_most() {
	prepare
	start 1 mutex_poll
	holder=$!
	start 0 mutex_crowd 2000
	wait_for all_sleep
	echo $THRESH_MS >$KNOBS/hung_thresh_ms
	await '^ inject_crowd_wait\+'
	sleep 1
	grep ' kind=hung .* comm=inject_crowd ' $INCIDENTS >incident
	release
	read_report inject_crowd_wait
	blames inject_mutex_poll $holder
	has "^nmiwatch: 2000 tasks waiting for a mutex, in inject_crowd_wait $OURS" report
	between "$(wc -c <report)" 1 8192 "the report's size"
	between "$(grep -c ' kind=hung .* comm=inject_crowd ' $INCIDENTS)" 1 8 'the incidents'
}

test_an_abba_deadlock_is_a_proven_cycle() {
	prepare
	start 0 mutex_ab
	ab=$!
	block mutex_ba
	ba=$!
	wait_for sleeps_in D $ab
	report $ab
	has '^nmiwatch: likely cause: inject_mutex_(ab|ba) ' report
	has '^nmiwatch: evidence: proven' report
	has '^ inject_mutex_ab\+' report
	has '^ inject_mutex_ba\+' report
	has '^incident .* confidence=proven .*cycle=0' incident
	has "^step pid=$ba .* waits_for=mutex evidence=owner" incident
}

test_a_flush_or_a_cancel_leads_to_the_work_item() {
	prepare
	for how in 0:work 1:work 2:workqueue; do
		echo 0 >$KNOBS/hung_thresh_ms
		mark_log
		block flush "${how%:*}"
		report $!
		blames inject_stuck_work '[0-9]+'
		has "^step .* function=inject_flush .* waits_for=${how#*:} evidence=worker" incident
		has '^step pid=[0-9]+ comm=kworker/.* function=inject_stuck_work ' incident
	done
}

test_kthread_stop_leads_to_the_thread() {
	prepare
	block stop_thread
	thread=$(pid_of inject_deaf)
	report $!
	blames inject_deaf_thread "$thread"
	has '^step .* function=inject_stop_thread .* waits_for=kthread evidence=thread' incident
}

test_synchronize_rcu_leads_to_the_reader() {
	prepare
	start 1 rcu_spin
	reader=$!
	block rcu_wait
	report $!
	has "^nmiwatch: likely cause: inject_rcu_spin $OURS (on cpu 1|in pid $reader)\b" report
	has '^step .* function=inject_rcu_wait .* waits_for=rcu ' incident
	has "^incident .* culprit=inject_rcu_spin .*culprit_pid=$reader\b" incident
}

test_a_chain_ends_on_a_cpu_that_spins_with_interrupts_off() {
	need_nmi
	prepare
	start 1 mutex_spin
	holder=$!
	block mutex_wait
	waiter=$!
	wait_for cell_is 1 state stalled
	detect $waiter
	release
	read_report inject_mutex_wait
	has "^nmiwatch: likely cause: inject_mutex_spin $OURS on cpu 1, " report
	has "^nmiwatch: culprit: cpu 1, pid $holder \(sh\), " report
	has "^incident .* culprit=inject_mutex_spin .*culprit_cpu=1 culprit_pid=$holder\b" incident
}

test_a_wait_that_holds_up_nobody_is_described_and_not_blamed() {
	prepare
	block sleep
	report $!
	has "^nmiwatch: kind: waiting for a completion, in inject_sleep $OURS" report
	has '^ inject_sleep\+' report
	blames_no_function
}

# An rwsem goes on pointing at its last reader after that has left.
test_a_reader_that_has_left_an_rwsem_is_not_blamed() {
	prepare
	block rwsem_read_sleep
	sh -c "echo rwsem_read_wait 0 >$INJECT; echo sleep 0 >$INJECT" &
	innocent=$!
	await 'inject: sleep starts'
	wait_for sleeps_in D $innocent
	block rwsem_write_wait
	detect $!
	has '^step .* function=inject_rwsem_write_wait .* waits_for=rwsem' incident
	lacks " culprit=inject_sleep | culprit_pid=$innocent\b" incident
	release
	read_log
	lacks "likely cause: .*(inject_sleep|pid $innocent )" text
}

# leak_and COMMAND: $leaker runs it after it has left a mutex locked, which $waiter waits for.
leak_and() {
	taskset -c 1 sh -c "echo mutex_leak 0 >$INJECT; : >leaked; $1" &
	leaker=$!
	wait_for test -e leaked
	block leak_wait
	waiter=$!
}

test_a_leaked_mutex_names_the_task_and_no_function() {
	prepare
	mkfifo never
	for afterwards in 'read -r _ <>never' 'while :; do :; done'; do
		echo 0 >$KNOBS/hung_thresh_ms
		mark_log
		leak_and "$afterwards"
		detect $waiter
		echo release >$INJECT
		wait $waiter || true
		kill $leaker
		wait
		rm leaked
		read_report nmiwatch_inject
		blames_no_function
		has "^nmiwatch: cause not found: pid $leaker \(sh\) .* was left locked" report
		# An earlier task at the same address would look just the same.
		has 'either by it or by a task that exited before it began' report
		has "^nmiwatch: owner: .*pid $leaker \(sh\)" report
		lacks "^nmiwatch: owner: .*, in |^ .*pipe_read" report
		has " culprit_pid=$leaker\b" incident
		lacks "^step .*pid=$leaker .*function=" incident
	done
}

test_a_mutex_whose_owner_has_exited_is_blamed_on_no_other_task() {
	prepare
	mkfifo never
	leak_and 'read -r _ <>never'
	kill $leaker
	wait $leaker || true
	# Some of these may get the memory that the owner's task had.
	start 1 bystanders 50
	report $waiter
	blames_no_function
	grep -oE '\b(culprit_)?pid=[0-9]+' incident | grep -vE "=($waiter|$leaker)\$" >others || true
	is_empty others
}

test_a_busy_task_that_has_got_the_memory_of_an_owner_is_not_named() {
	[ -e /proc/self/schedstat ] || skip 'no CONFIG_SCHED_INFO'
	prepare
	mkfifo never
	leak_and 'read -r _ <>never'
	kill $leaker
	wait $leaker || true
	block leak_heir
	nmiwatch why $waiter >answer || true
	has 'its owner has exited' answer
	lacks "pid $! " answer
}

test_a_threshold_of_zero_turns_it_off_and_nmi_watchdog_does_not() {
	need_injector
	load hung_thresh_ms=100 nmi_watchdog=0
	echo 0 >$KNOBS/hung_thresh_ms
	mark_log
	block sleep
	sleep 1
	! is_hung $! || fail 'it is an incident'
	! logged "$HUNG" || fail 'it is reported'
	report $!
}

test_a_hung_task_never_panics() {
	prepare
	echo 1 >$KNOBS/hardlockup_panic
	[ ! -e /proc/sys/kernel/hung_task_panic ] || set_sysctl hung_task_panic 1
	set_sysctl softlockup_panic 1
	set_sysctl panic_on_warn 1
	block mutex_sleep
	holder=$!
	block mutex_wait
	report $!
	blames inject_mutex_sleep $holder
}

kernels_settings() {
	grep '' /proc/sys/kernel/hung_task_* >"$1"
}

test_the_kernels_own_detector_keeps_its_settings_and_still_reports() {
	[ -e /proc/sys/kernel/hung_task_warnings ] || skip 'no CONFIG_DETECT_HUNG_TASK'
	kernels_settings before
	prepare
	block sleep
	sleeper=$!
	detect $sleeper
	kernels_settings during
	diff before during
	! logged 'INFO: task|blocked for more than' || fail "it passes for the kernel's report"
	set_sysctl hung_task_warnings 10
	set_sysctl hung_task_timeout_secs 1
	await "^INFO: task sh:$sleeper blocked for more than"
}

test_a_tasks_name_stays_text() {
	prepare
	name="printf 'a\\nforged \\033=' >/proc/self/comm"
	sh -c "$name; echo mutex_poll 0 >$INJECT" &
	holder=$!
	await 'mutex_poll starts'
	wait_for is_in D $holder
	sh -c "$name; echo mutex_wait 0 >$INJECT" &
	waiter=$!
	await 'mutex_wait starts'
	report $waiter
	escaped='a\\x0aforged( |\\x20)\\x1b(=|\\x3d)'
	has "$HUNG $waiter \($escaped\)\$" report
	has "^nmiwatch: likely cause: .* in pid $holder \($escaped\)" report
	has "^nmiwatch: culprit: pid $holder \($escaped\)" report
	has "^step pid=$holder comm=a\\\\x0aforged\\\\x20\\\\x1b" incident
	lacks "^forged|$(printf '\033')" text
	lacks "^forged|$(printf '\033')" $INCIDENTS
}

test_the_module_unloads_while_tasks_hang_and_finds_them_again() {
	prepare
	block mutex_sleep
	holder=$!
	block mutex_wait
	waiter=$!
	detect $waiter
	rmmod nmiwatch
	same "$(pid_of nmiwatch/hung)" ''
	# At every point of a scan, and of the wait for the next.
	for pause in 0 0.05 0.1 0.12 0.15; do
		load hung_thresh_ms=100
		sleep $pause
		rmmod nmiwatch
	done
	mark_log
	load hung_thresh_ms=0
	report $waiter
	blames inject_mutex_sleep $holder
}

test_a_writer_to_a_frozen_filesystem_is_said_to_be_one() {
	need_programs fsfreeze
	need_disk
	mount_ext4 $disk
	load hung_thresh_ms=0
	fsfreeze --freeze mnt
	echo "fsfreeze --unfreeze $PWD/mnt 2>/dev/null" >>undo
	touch mnt/first &
	first=$!
	touch mnt/second &
	wait_for sleeps_in D $first
	wait_for sleeps_in D $!
	detect $first
	fsfreeze --unfreeze mnt
	wait
	read_report '[(]touch[)]'
	has '^nmiwatch: kind: waiting for a frozen filesystem' report
	has '^nmiwatch: 2 tasks waiting for a frozen filesystem' report
	has '^ mnt_want_write\+' report
	has "^step pid=$first .* waits_for=freeze" incident
	blames_no_function
}

test_a_suspended_device_mapper_device_leads_to_the_task_that_waits_for_its_io() {
	need_mapped_disk
	mount_ext4 /dev/mapper/nmiwatch_test
	load hung_thresh_ms=0
	sync
	echo 3 >/proc/sys/vm/drop_caches
	dmsetup suspend --nolockfs nmiwatch_test
	echo 'DM_DISABLE_UDEV=1 dmsetup resume nmiwatch_test' >>undo
	# The first reads the directory, under its lock.
	mkdir mnt/first &
	holder=$!
	wait_for sleeps_in D $holder
	mkdir mnt/second &
	waiter=$!
	wait_for sleeps_in D $waiter
	detect $waiter
	dmsetup resume nmiwatch_test
	wait
	read_report "pid $holder [(]"
	blames '_*ext4_[a-z_]+' $holder
	has "^nmiwatch: culprit: pid $holder \(mkdir\), waiting for I/O" report
	has "^step pid=$waiter .* waits_for=rwsem evidence=owner" incident
	has "^step pid=$holder .* waits_for=io" incident
}

# Its request is awaited interruptibly, but it is not idle, and has not leaked the lock.
test_a_fuse_server_that_does_not_answer_leads_to_the_task_that_asked_it() {
	load hung_thresh_ms=0
	hang_on_fuse
	detect "$waiter"
	kill "$server"
	wait
	read_report '[(]mkdir[)]'
	blames '(request_wait_answer|_*fuse_[a-z_]+)' "$holder"
	has "^step pid=$waiter .* waits_for=rwsem evidence=owner" incident
	frames_under '^nmiwatch: culprit' <report >frames
	has fuse_lookup frames
}

run_tests
