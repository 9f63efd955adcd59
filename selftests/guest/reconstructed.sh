#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The stack of an arm64 CPU that takes no NMI, as its buddy reconstructs it from memory.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

SYSCALL='inject_write .*vfs_write .*el0t_64_sync [0-9]'
# One that interrupts a softirq is on the IRQ stack already.
INTERRUPT='gic_handle_irq (do_interrupt_handler .*</IRQ> .*do_softirq )?call_on_irq_stack'
INTERRUPT="$INTERRUPT .*el1h_64_irq </IRQ>"

# without_nmis [CPUS]
without_nmis() {
	! is_x86 || skip 'a buddy can send NMIs here'
	need_injector "${1:-2}"
	load watchdog_thresh_ms=600 source=timer
}

# Writes the last incident of CPU 1 to "incident", and each stack with its count to "stacks".
read_incident() {
	awk '/^incident/ { wanted = / cpu=1 / && !/ kind=nosched / }
		/^incident/ && wanted { text = "" }
		wanted { text = text $0 "\n" } END { printf "%s", text }' \
		/proc/nmiwatch/incidents >incident
	awk '/^stack/ { printf "%s", count; count = " " substr($2, 9) "\n" }
		/^ / { sub(/[+].*/, ""); printf "%s", $0 } END { printf "%s", count }' incident >stacks
}

# silence CPU BUG [ARG]: until CPU 1 has been silent for a threshold.
silence() {
	mark_log
	start "$@"
	await 'cpu 1 not responding'
	release
	await 'cpu 1 recovered'
	read_incident
}

# its_stack_is PATTERN: a read can come as the bug begins or ends, or between two calls of a loop.
its_stack_is() {
	all=$(samples stacks .)
	if [ "$all" = 0 ] || [ $(($(samples stacks "$1") * 100)) -lt $((all * 80)) ]; then
		fail "too few stacks match '$1': $(head -n 1 incident; cat stacks)"
	fi
}

test_a_loop_over_udelay_has_a_profile() {
	without_nmis
	silence 1 delay
	its_stack_is " inject_delay_loop $SYSCALL"
	has ' __delay .*inject_delay_loop' stacks
	has ' kind=silence .* symptom=spin ' incident
	at_least "$(sed -n '1s/.* samples=\([0-9]*\).*/\1/p' incident)" 3 'the samples'
}

test_a_loop_over_several_callees_shows_each() {
	without_nmis
	set_knob watchdog_thresh_ms 2000
	silence 1 retry
	its_stack_is " inject_retry_loop $SYSCALL"
	has ' inject_short_wait inject_retry_loop' stacks
	has ' inject_long_wait inject_retry_loop' stacks
	silence 1 retry 1
	its_stack_is " inject_retry_loop $SYSCALL"
}

test_a_leaf_without_a_frame_is_found_by_its_call() {
	without_nmis
	silence 1 leaf
	its_stack_is " inject_bare_leaf inject_leafs_caller inject_leaf $SYSCALL"
}

test_tail_calls_do_not_break_the_chain() {
	without_nmis
	silence 1 tail_call
	its_stack_is " inject_tail_caller $SYSCALL"
	has ' inject_delay_loop inject_tail_caller' stacks
}

test_a_spinlocks_waiter_is_a_waiter() {
	without_nmis
	silence 1 lock_twice
	its_stack_is " queued_spin_lock_slowpath .*inject_lock_twice $SYSCALL"
	has ' symptom=lock function=inject_lock_twice ' incident
}

test_a_worker_has_a_stack() {
	without_nmis
	silence 1 work
	its_stack_is ' inject_work_item process_one_work .*ret_from_fork [0-9]'
}

test_earlier_interrupts_are_no_part_of_the_stack() {
	without_nmis
	silence 1 ticked
	its_stack_is " inject_after_ticks inject_ticked $SYSCALL"
	lacks 'IRQ|el1h|timer' stacks
}

test_an_interrupt_handlers_stack_goes_on_to_the_task() {
	without_nmis
	silence 1 in_irq
	its_stack_is " inject_delay_loop inject_irq_handler .*$INTERRUPT"
	has ' symptom=handler ' incident
	silence 1 handler
	its_stack_is " inject_handler irq_work_single .*$INTERRUPT .*inject_interrupted"
}

test_a_timers_stack_goes_on_to_the_task_or_to_idle() {
	without_nmis
	silence 1 in_timer
	its_stack_is " inject_timer_callback __hrtimer_run_queues .*$INTERRUPT .*inject_in_timer"
	silence 1 in_timer 1
	its_stack_is " inject_timer_callback __hrtimer_run_queues .*$INTERRUPT .*do_idle"
}

# has_spun PID: for a tenth of a second in user space, and so is past its start.
has_spun() {
	[ "$(cut -d ' ' -f 14 "/proc/$1/stat")" -ge 10 ]
}

test_a_call_from_another_cpu_has_a_stack_also_over_user_space() {
	without_nmis 3
	# In a system call it could hold a lock that this shell needs, such as the directory's.
	taskset -c 1 sh -c 'while :; do :; done' &
	spinner=$!
	wait_for has_spun $spinner
	start 2 stuck_callee 1
	await 'cpu 1 not responding'
	kill $spinner
	release
	await 'cpu 1 recovered'
	read_incident
	its_stack_is ' inject_callee .*ipi_handler .*call_on_irq_stack .*el(0t|1h)_64_irq'
}

test_a_softirq_has_a_stack_wherever_it_runs() {
	without_nmis
	silence 1 in_softirq
	its_stack_is ' inject_delay_loop inject_tasklet .*do_softirq_own_stack .*el1h_64_irq </IRQ>'
	has ' symptom=spin ' incident
	silence 1 in_softirq 1
	its_stack_is ' inject_delay_loop inject_tasklet .*run_ksoftirqd'
	silence 1 in_softirq 2
	its_stack_is ' inject_delay_loop inject_nested_work .*el1h_64_irq </IRQ> .*inject_tasklet'
	has ' symptom=handler ' incident
}

# unheard COMMAND: CPU 1 runs it and takes no interrupt, as if its host had stopped it there.
unheard() {
	mark_log
	mkfifo never
	taskset -c 1 sh -c "exec 3<>never; echo unheard 0 >$INJECT; $1" &
	await 'cpu 1 not responding'
	echo release >$INJECT
	kill $!
	await 'cpu 1 recovered'
	read_incident
	has ' kind=silence .* samples=0 .* symptom=silent confidence=unknown$' incident
}

test_an_idle_cpu_gets_no_stack() {
	without_nmis
	unheard 'read -r _ <&3'
}

test_a_cpu_in_user_space_gets_no_stack_of_its_last_system_call() {
	without_nmis
	unheard 'while :; do :; done'
}

test_the_report_says_that_the_stack_is_reconstructed_and_explain_reads_it() {
	without_nmis
	start 1 spin
	await_whole_report
	frames_under 'Call Trace:' <text >frames
	has 'inject_spin inject_write .*el0t_64_sync [(]reconstructed from its memory[)]' frames
	has '^nmiwatch: while stuck, [0-9]+ samples: .*inject_spin' text
	lacks 'no live stack|one instruction' text
	read_incident
	has ' kind=lockup ' incident
	its_stack_is " inject_spin $SYSCALL"
	exits 0 nmiwatch explain log
	has inject_spin out
}

run_tests
