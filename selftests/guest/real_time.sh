#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A CPU that a SCHED_FIFO poller owns is like any other.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

priority_of() {
	cut -d ' ' -f 40 "/proc/$1/stat"
}

is_polling() {
	[ "$(priority_of "$poller")" = 98 ]
}

# Keeps ordinary tasks from a turn beside a real-time one on CPU 1. The kernel warns unless a CPU
# stops its own fair server, while that is running.
stop_throttling() {
	runtime=/sys/kernel/debug/sched/fair_server/cpu1/runtime
	if ! grep -qw dl_server_start /proc/kallsyms; then
		set_sysctl sched_rt_runtime_us -1
		return
	fi
	[ -e $runtime ] || skip 'needs CONFIG_SCHED_DEBUG'
	echo "taskset -c 1 sh -c 'echo $(cat $runtime) >$runtime'" >>undo
	taskset -c 1 sh -c "echo 0 >$runtime"
}

# poll_on CPU: above all but its thread for RCU, without which PREEMPT_RT ends no grace period.
poll_on() {
	rcu=$(grep -lx "rcuc/$1" /proc/[0-9]*/comm | cut -d / -f 3)
	if [ -n "$rcu" ]; then
		echo "chrt -f -p $(priority_of "$rcu") $rcu" >>undo
		chrt -f -p 99 "$rcu"
	fi
	"$here/poller" "$1" 98 &
	poller=$!
	wait_for is_polling
}

# With no throttling.
own_cpu_1() {
	need_consent
	set_sysctl sched_rt_runtime_us -1
	poll_on 1
}

set_cpus_for_workers() {
	workers=/sys/devices/virtual/workqueue/cpumask
	echo "echo $(cat $workers) >$workers" >>undo
	echo "$1" >$workers
}

# Of our thread of CPU 1.
thread_status() {
	thread=$(grep -lx nmiwatch/1 /proc/[0-9]*/comm)
	cat "${thread%comm}status"
}

runs() {
	thread_status | awk '/ctxt_switches/ { sum += $2 } END { print sum }'
}

thread_is_home() {
	thread_status | grep -q '^Cpus_allowed_list:.1$'
}

# These two come first: once throttling has been off, Linux 6.12 refuses to stop a fair server.
test_a_poller_that_our_thread_outranks_is_not_preempted() {
	need_injector 3
	load watchdog_thresh_ms=$LOW_MS
	# Our thread may follow an ordinary task that has had a turn.
	stop_throttling
	# It never leaves the kernel, so it is asked whether it is a hog.
	start 1 real_time 1
	before=$(runs)
	pulses_grow_by 60
	# And it is the buddy of this one, but leaves the printing to another.
	start 2 spin
	wait_for is_found 2
	same "$(runs)" "$before"
	lacks 'kind=hog cpu=1 ' /proc/nmiwatch/incidents
}

test_the_selftest_skips_a_cpu_on_which_nothing_else_runs() {
	need_consent
	load
	stop_throttling
	own_cpu_1
	exits 0 nmiwatch selftest
	has '^cpu 0: ok' out
	has '^cpu 1: skipped: it is covered, but a real-time task owns it' out
}

test_a_polled_cpu_is_loaded_set_and_unloaded() {
	own_cpu_1
	load
	wait_for settled
	same "$(cell 1 source) $(cell 1 covered)" "$(best_source 1) yes"
	set_knob source timer
	same "$(cell 1 source)" timer
	set_knob watchdog_cpumask 0
	same "$(cell 1 source) $(cell 1 state)" 'none off'
	set_knob source auto
	set_knob watchdog_cpumask 0-N
	same "$(cell 1 source) $(cell 1 covered)" "$(best_source 1) yes"
	exits 0 nmiwatch status
	rmmod nmiwatch
	is_polling
}

# The loader's own CPU then seems owned too, and the worker that is to lend it another runs on it.
test_a_real_time_task_loads_it_on_the_only_cpu_for_workers() {
	own_cpu_1
	set_cpus_for_workers 1
	"$here/poller" 0 1 modprobe nmiwatch
	wait_for settled
	same "$(cell 0 source) $(cell 1 source)" "$(best_source 0) $(best_source 1)"
}

# Throttling lets the worker run there, but no real-time thread: neither ours, nor the one that
# PREEMPT_RT has for timers.
test_a_worker_on_one_of_two_polled_cpus_finds_their_threads_another() {
	need_consent 3
	load nmi_watchdog=0
	set_cpus_for_workers 2
	poll_on 1
	poll_on 2
	set_knob nmi_watchdog 1
	wait_for thread_is_home
	same "$(cell 1 source) $(cell 2 source)" "$(best_source 1) $(best_source 2)"
}

test_a_polled_cpu_is_profiled_and_then_left_alone() {
	load nmi_watchdog=0
	own_cpu_1
	exits 0 nmiwatch record -C 1 -F 200 -d 1 -o polled.folded
	at_least "$(samples polled.folded '^poller;.*poll_for_ever')" 20 'its samples'
	wait_for settled
	same "$(cell 1 source)" none
	pulses=$(cell 1 pulses)
	sleep 0.2
	same "$(cell 1 pulses)" "$pulses"
}

test_a_takeover_is_made_and_released_beside_a_poller() {
	need_nmi
	own_cpu_1
	load
	exits 0 nmiwatch takeover
	set_knob stall_thresh_ms 100
	exits 0 nmiwatch release
}

test_a_lockup_under_a_poller_is_found() {
	need_injector 3
	load
	own_cpu_1
	set_knob watchdog_thresh_ms $LOW_MS
	start 2 stuck_callee 1
	wait_for is_found 1
}

test_a_real_time_task_that_never_reschedules_is_a_hog() {
	need_injector
	load watchdog_thresh_ms=$LOW_MS
	start 1 real_time_hog
	await '^nmiwatch: hog on cpu 1'
	await 'likely cause: inject_real_time_hog'
}

run_tests
