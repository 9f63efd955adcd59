#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a report says of the cause.
# shellcheck source=selftests/guest/report_lib.sh
. "$(dirname "$0")/report_lib.sh"

test_a_loop_over_functions_is_blamed_on_the_one_that_has_the_loop() {
	prepare 2
	provoke loop
	pulses_grow_by 100
	report 1
	blames 1 'which keeps interrupts off'
	has "^nmiwatch: kind: spinning with interrupts off, in inject_loop $OURS" text
	has "^nmiwatch: while stuck, [0-9]+ samples:.* [0-9]+% inject_step_one $OURS <- inject_loop" text
	has '^nmiwatch: it loops over .*[2-9] functions, from inject_loop' text
	has '^nmiwatch: before that: .*, [0-9]+ ms earlier' text
}

test_the_work_before_a_loop_does_not_move_the_blame_to_its_caller() {
	need_nmi
	need_injector
	load watchdog_thresh=4
	guilty=inject_spin
	start 1 late_spin 450
	await_whole_report
	blames 1 'which keeps interrupts off'
}

test_it_has_what_the_kernels_report_has() {
	prepare 2
	provoke work
	report 1
	blames 1 'which keeps'
	has '^CPU: 1 PID: [0-9]+ Comm: kworker/1:.* Tainted: G.* O' text
	has '^Hardware name: .' text
	has "^Workqueue: .*inject_work_item $OURS" text
	has '^Modules linked in:.* nmiwatch_inject\(O' text
	same "$(sed -n 's/^Modules linked in: //p' text | sed 's/([A-Z]*)//g')" \
		"$(cut -d ' ' -f 1 /proc/modules | xargs)"
	has '^Code: .*(<[0-9a-f]{2}>|\([0-9a-f]{8}\))' text
}

test_a_stuck_interrupt_handler_is_named() {
	prepare 2
	provoke handler
	report 1
	blames 1 'which keeps'
	has "^nmiwatch: kind: stuck in interrupt handler inject_handler $OURS\$" text
	lacks storm text
}

test_a_holder_with_interrupts_on_is_told_from_its_two_waiters() {
	prepare 4
	provoke holder
	report 1 2 3
	blames 3 'which holds the lock'
	has "^nmiwatch: waiting for one lock, in inject_wait $OURS: cpus 1,2 \(lock ffff" text
	has '^nmiwatch: likely holder: cpu 3, pid [0-9]+ \(sh\), no context switch for [0-9]+ ms, interrupts on' text
	frames_under 'likely holder' <text >frames
	has '(^| )inject_hold inject_write' frames
	same "$(grep -c "$HEADLINE" text)" 1
}

test_a_waiter_in_a_hypervisors_functions_is_a_waiter() {
	! is_preempt_rt || skip 'here an rwlock sleeps'
	prepare 4
	start 0 paravirt
	before=$(cat $INJECT)
	provoke reader
	wait_for have_begun $((before + 3))
	report 1 3
	blames 3 'which holds the lock'
	has "^nmiwatch: waiting for (one|a) lock, in inject_wait_write $OURS: cpus 1" text
	has '^ inject_hypercall' text
}

test_a_holder_with_interrupts_off_is_the_cause_whoever_is_reported() {
	prepare 4
	provoke masked_holder
	report 1 3
	blames 3 'which (holds the lock|keeps interrupts off)'
	has '^nmiwatch: waiting for one lock, in inject_wait .*: cpus 1 ' text
	has '^nmiwatch: likely holder: cpu 3, .* interrupts off' text
}

need_wfe() {
	need_cycle_nmi
	! is_x86 || skip 'only arm64 has WFE'
}

# has_its_counter CPU
has_its_counter() {
	wait_for cell_is "$1" state watching
	finds_a_lockup_on "$1"
	same "$(cell "$1" source)" cycles
}

test_waiters_whose_counters_stop_in_wfe_are_waiters_and_keep_their_counters() {
	need_wfe
	need_injector 4
	load watchdog_thresh=1
	start 3 hog
	start 1 wait_in_wfe
	start 2 handler_in_wfe
	await "$HEADLINE [12]"
	release
	await 'cpu [12] recovered'
	sed -n "/$HEADLINE/,\$p" text >report
	has "^nmiwatch: kind: waiting for a lock, in inject_wait_in_wfe $OURS" report
	has '^ [(]reconstructed from its memory' report
	has "^nmiwatch: waiting for one lock, in inject_wait_in_wfe $OURS: cpus 1,2 [(]lock " report
	has "^nmiwatch: likely cause: inject_hold $OURS on cpu 3, which holds the lock" report
	lacks 'likely cause: inject_wait' text
	exits 0 nmiwatch explain log
	lacks 'ause: *inject_wait' out
	has_its_counter 1
}

test_a_holder_that_takes_no_nmi_is_not_taken_for_a_waiter() {
	need_wfe
	need_injector 3
	load watchdog_thresh_ms=400
	start 2 hold_deaf
	await 'cpu 2 not responding'
	start 1 spin
	await_whole_report
	has "^nmiwatch: also spinning with interrupts off, in inject_hold_deaf $OURS: cpus 2$" text
	lacks 'waiting for a lock' text
}

test_a_reader_is_blamed_for_a_writers_wait() {
	! is_preempt_rt || skip 'here a writer sleeps'
	prepare 4
	provoke reader
	report 1 3
	blames 3 'which holds the lock'
}

# A counter stops in idle, and at a high threshold heartbeats are rare. A CPU that is kicked to
# print a report can so be busy before any pulse has seen it idle.
test_a_cpu_that_a_kick_has_found_idle_is_no_possible_holder() {
	need_cycle_nmi
	prepare 4
	start 2 late_riser
	provoke reader
	pulses_grow_by 8
	# One kick in some hundreds finds a worker or a softirq there.
	for _ in 1 2 3 4; do
		echo 32 >$KNOBS/max_stack
		wait_for sh -c "! grep -q '^2 .* pending ' $STATUS"
	done
	start 0 wake
	report 1 2 3
	has "^nmiwatch: likely holder: cpu 3," text
	lacks 'possible holder' text
}

test_a_lock_that_is_taken_twice_is_a_self_deadlock() {
	prepare 2
	provoke relock
	report 1
	blames 1 'in a self-deadlock: it takes a lock that it holds'
}

test_an_abba_deadlock_names_both_sides() {
	prepare 3
	provoke abba
	report 1 2
	blames 2 "in a deadlock with inject_ba $OURS on cpu 1"
	same "$(grep -c '^nmiwatch: waiting for one lock' text)" 2
}

test_a_self_deadlock_is_named_though_others_piled_up_first() {
	prepare 4
	provoke self_deadlock
	wait_for cell_is 3 state stalled
	report 1 2 3
	has '^ inject_forget_irqsave\+' text
	blames 3 'in a self-deadlock: .* interrupted by inject_lock_in_handler'
	has '^nmiwatch: waiting for one lock, .*: cpus 1-3' text
}

test_a_holder_is_found_under_two_nested_interrupts() {
	! is_preempt_rt || skip 'softirqs have threads'
	prepare 2
	guilty=inject_forget_under_softirq
	start 1 forget_under_softirq
	report 1
	blames 1 'in a self-deadlock: .* interrupted by inject_lock_in_handler'
}

test_three_locks_make_three_groups() {
	prepare 8
	for lock in 0 1 2; do
		start $((lock + 5)) hold $lock
	done
	start 1 wait 0
	start 2 wait 1
	start 3 wait 2
	start 4 wait 2
	report 1 2 3 4 5 6 7
	sed -n 's/^nmiwatch: waiting for one lock.*: cpus \([^ ]*\) .*/\1/p
		s/^nmiwatch: likely holder: cpu \([0-9]*\).*/\1/p' text | xargs -n 2 | sort -u >groups
	same "$(xargs <groups)" '1 5 2 6 3,4 7'
	same "$(grep -c "$HEADLINE" text)" 1
}

have_begun() {
	[ "$(cat $INJECT)" -ge "$1" ]
}

# CPU 1 is seen to hold nothing during the first wait, and then takes the second lock.
test_a_wait_is_not_dated_from_the_one_before_it() {
	prepare 4
	before=$(cat $INJECT)
	inject 3 hold 2000 0 &
	wait_for have_begun $((before + 1))
	inject 2 ab 0 &
	wait_for cell_is 2 state stalled
	taskset -c 1 "$here/busy" calls 300
	inject 1 hold 0 1 &
	wait_for have_begun $((before + 3))
	guilty=inject_hold
	report 1 2
	blames 1 'which holds the lock'
}

test_a_waiter_that_is_stopped_within_a_pulse_keeps_its_lock() {
	need_cycle_nmi
	! is_x86 || skip "the injector's probe would stop the unwinder here"
	need_kprobes
	prepare 3
	before=$(cat $INJECT)
	start 0 pause_in_snapshot 1
	start 2 hold
	start 1 wait
	wait_for have_begun $((before + 4))
	pulses_grow_by 8 2
	echo 300 >$KNOBS/watchdog_thresh_ms
	await '^nmiwatch: waiting for'
	release
	has '^nmiwatch: waiting for one lock.*: cpus 1 [(]lock ' text
}

test_a_cpu_that_waits_for_a_call_is_a_victim() {
	prepare 4
	provoke call
	report 1 3
	blames 3 'which keeps interrupts off'
	has "^nmiwatch: waiting for a call to be answered, in inject_call $OURS: cpus 1" text
}

storm_names_its_handler() {
	prepare 2
	provoke "$1"
	await 'likely cause|cause not found|no interrupt line'
	release
	! grep 'no interrupt line' text || skip 'no interrupt line to spare'
	# An idle CPU takes no NMI, and finds that out at a heartbeat.
	set_knob watchdog_thresh 2
	await '^nmiwatch: cpu 1 storm ended after [0-9]+ ms'
	has '^nmiwatch: interrupt storm on cpu 1$' text
	blames 1 'whose interrupt comes back'
	lacks LOCKUP text
	has "kind=storm cpu=1 .* culprit=$guilty " /proc/nmiwatch/incidents
}

test_a_storm_from_a_device_names_its_handler() {
	! is_preempt_rt || skip 'here its handler is a real-time thread'
	storm_names_its_handler storm
}

test_a_storm_that_starves_the_timer_names_its_handler() {
	storm_names_its_handler ipi_storm
}

test_a_soft_lockup_gets_the_same_account_and_never_panics() {
	prepare 4
	set_knob hardlockup_panic 1
	provoke hog
	report 1 2 3
	has '^nmiwatch: hog on cpu [123]$' text
	blames 3 'which (does not schedule|holds the lock)'
	has '^nmiwatch: while stuck, [0-9]+ samples' text
	has '^nmiwatch: waiting for one lock, in inject_wait_open .*: cpus 1,2 ' text
	has '^nmiwatch: likely holder: cpu 3, pid [0-9]+ \(inject\)' text
	lacks LOCKUP text
}

test_a_busy_task_that_lets_others_run_is_no_hog() {
	need_injector
	load watchdog_thresh_ms=400
	taskset -c 1 timeout 2 dd if=/dev/urandom of=/dev/null bs=1M 2>/dev/null || true
	lacks 'kind=(hog|storm)' /proc/nmiwatch/incidents
}

test_a_real_time_task_that_would_give_way_is_no_hog() {
	need_injector
	load watchdog_thresh_ms=200
	inject 1 real_time 800
	lacks 'kind=hog' /proc/nmiwatch/incidents
}

# is_told_as_a_flood CPU
is_told_as_a_flood() {
	pulses_grow_by 8 "$1"
	echo 300 >$KNOBS/watchdog_thresh_ms
	await '^nmiwatch: most repeated message'
	dmesg -n 1
	release
	has '^nmiwatch: kind: draining the console' text
	has '^nmiwatch: most repeated message, [0-9]+ of the last [0-9]+: acme0: ring overrun' text
	lacks 'likely cause' text
	nmiwatch explain log >out
	has 'draining the console' out
}

test_a_task_that_drains_the_console_is_not_blamed_for_the_flood() {
	need_direct_printing
	prepare 3
	set_sysctl printk 2
	provoke flood
	is_told_as_a_flood 1
}

# flood_nbcon [MS_PER_LINE]: from CPU 1, with the console's thread on CPU 2.
flood_nbcon() {
	grep -qw nbcon_kthread_func /proc/kallsyms || skip 'no nbcon'
	prepare 4
	set_sysctl printk 2
	start 1 flood_nbcon "$@"
	echo '<1>the first line' >/dev/kmsg
	await 'ring overrun at slot 150$'
}

test_a_printer_thread_of_nbcon_is_not_blamed_for_the_flood() {
	flood_nbcon 60000
	is_told_as_a_flood 2
	has '^ nbcon_kthread_func' text
}

test_a_warning_that_flushes_nbcon_is_not_blamed_for_the_flood() {
	is_x86 || skip 'arm64 warns in a debug handler, which takes no NMI'
	[ "$(cat /proc/sys/kernel/panic_on_warn)" = 0 ] || skip 'a warning would panic'
	flood_nbcon
	tolerate 'WARNING:.*inject_warn'
	start 3 warn
	wait_for cell_is 3 state stalled
	is_told_as_a_flood 3
	has '^ _*nbcon_atomic_flush' text
}

test_the_report_reaches_the_console_with_nothing_else_printing() {
	prepare 2
	set_sysctl printk 3
	start 0 listen
	provoke spin
	wait_for cell_is 1 state stalled
	before=$(cat $INJECT)
	echo 300 >$KNOBS/watchdog_thresh_ms
	wait_for have_begun $((before + 1))
	has 'kind=lockup cpu=1 .* ended=0 ' /proc/nmiwatch/incidents
}

run_tests
