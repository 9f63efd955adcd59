#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Hangs in which the first thing to be seen is not the cause.
# shellcheck source=selftests/guest/hung_lib.sh
. "$(dirname "$0")/hung_lib.sh"

names() {
	record_of "$1" $INCIDENTS >incident
	grep -q "^incident .* culprit=$2 " incident
}

# ends_at FUNCTION: a waiter's chain does, and no verdict in the log names one other function.
ends_at() {
	block holder_wait
	echo 300 >$KNOBS/hung_thresh_ms
	wait_for names $! "$1"
	await "^nmiwatch: likely cause: $1 "
	grep '^nmiwatch: likely cause: ' text | grep -v "$1" >others || true
	is_empty others
}

test_a_wait_that_times_out_leaves_the_blame_to_the_loop_that_retries() {
	prepare
	start 1 holder_retry
	ends_at inject_holder_retry
}

test_a_holder_that_is_kept_from_its_cpu_leads_to_the_real_time_task() {
	prepare
	start 1 holder_toil
	start 1 real_time
	ends_at inject_real_time
	has '^step .* function=inject_holder_toil .* waits_for=cpu evidence=runqueue' incident
}

test_a_poller_leads_to_the_blocked_task_that_is_to_write_its_word() {
	prepare
	block writer_block
	block writer
	start 0 holder_poll
	ends_at inject_writer_block
	has '^step .* function=inject_holder_poll .* waits_for=write evidence=write' incident
}

test_a_helper_that_waits_leaves_the_blame_to_the_driver_that_called_it() {
	prepare
	block holder_alloc
	ends_at inject_holder_alloc
	has '^step .* function=mempool_alloc' incident
}

test_a_helper_that_takes_a_lock_again_leaves_the_blame_to_the_driver_that_called_it() {
	! is_preempt_rt || skip 'here the kernel sees that deadlock, and never ends it'
	prepare
	block relock_by_helper
	echo 300 >$KNOBS/hung_thresh_ms
	wait_for names $! inject_relock_by_helper
	has '^incident .* function=_*vm_munmap ' incident
}

test_a_wait_beyond_a_call_through_a_pointer_is_not_blamed_alone() {
	prepare
	start 0 use_node
	block holder_remove
	block holder_wait
	echo 300 >$KNOBS/hung_thresh_ms
	await '^nmiwatch: likely cause: klist_remove or inject_holder_remove '
	record_of $! $INCIDENTS >incident
	lacks '^incident .* culprit=' incident
}

test_a_deadlock_under_the_kernels_lock_is_blamed_on_the_driver() {
	prepare
	start 0 subscribe
	block notify
	echo 300 >$KNOBS/hung_thresh_ms
	wait_for names $! inject_notified
	await '^nmiwatch: evidence: .* in blocking_notifier_call_chain.* closes a cycle'
}

# leads_to_callback BUG FUNCTION
leads_to_callback() {
	prepare
	block "$1"
	echo 300 >$KNOBS/hung_thresh_ms
	wait_for names $! "$2"
	has '^step .* waits_for=callback evidence=callback' incident
}

test_a_wait_for_an_interrupt_leads_to_the_callback_in_its_thread() {
	leads_to_callback sync_irq inject_irq_thread
}

test_a_wait_for_cpu_hotplug_leads_to_the_callback_in_its_thread() {
	leads_to_callback sync_hotplug inject_cpu_online
}

# The block layer wakes it at half of the kernel's timeout.
test_direct_io_is_hung_though_it_is_woken_to_quieten_the_kernels_detector() {
	[ -e /proc/sys/kernel/hung_task_warnings ] || skip 'no CONFIG_DETECT_HUNG_TASK'
	need_mapped_disk
	dmsetup suspend nmiwatch_test
	echo 'DM_DISABLE_UDEV=1 dmsetup resume nmiwatch_test' >>undo
	set_sysctl hung_task_timeout_secs 2
	load hung_thresh_ms=1500
	dd if=/dev/mapper/nmiwatch_test of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null &
	wait_for sleeps_in D $!
	switches=$(switches_of $!)
	wait_for is_hung $!
	at_least "$(switches_of $!)" $((switches + 1)) 'the number of its sleeps'
	record_of $! $INCIDENTS >incident
	has '^step .* waits_for=io' incident
	dmsetup resume nmiwatch_test
	wait
}

run_tests
