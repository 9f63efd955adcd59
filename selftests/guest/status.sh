#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Choosing a source, falling back, and saying so.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

leave_cpu_0_alone() {
	for cpu in $(seq 1 $((CPUS - 1))); do
		echo "echo 1 >/sys/devices/system/cpu/cpu$cpu/online" >>undo
		set_online "$cpu" 0
	done
}

test_status_does_not_load_the_module() {
	exits 1 nmiwatch status
	has 'not loaded.*modprobe nmiwatch' out
	[ ! -d /sys/module/nmiwatch ]
}

test_every_cpu_gets_the_best_source_there_is() {
	[ "$CPUS" -ge 2 ] || skip 'needs 2 CPUs'
	load watchdog_cpumask=0-N
	exits 0 nmiwatch status
	for cpu in $(seq 0 $((CPUS - 1))); do
		if has_nmi; then
			has "^$cpu +$(best_source "$cpu") +visible +watching" out
		else
			has "^$cpu +timer +unseen +degraded" out
			has 'no live stack.*not an NMI' out
		fi
	done
}

test_on_amd_cpu_0_has_a_counter_only_while_it_is_alone() {
	need_cycle_nmi
	is_amd || skip 'only on AMD'
	need_consent
	for _ in $(seq 20); do
		load
		same "$(cell 0 source) $(cell 1 source)" 'timer cycles'
		wait_for unload
	done
	load
	leave_cpu_0_alone
	wait_for cell_is 0 source cycles
	set_online 1 1
	wait_for cell_is 0 source timer
}

test_status_fails_for_a_cpu_outside_the_mask() {
	[ "$CPUS" -ge 2 ] || skip 'needs 2 CPUs'
	load watchdog_cpumask=0
	exits 1 nmiwatch status
	has '^cpu 1.*: off: it is not in watchdog_cpumask' out
	same "$(cell 1 source) $(cell 1 pulses) $(cell 0 covered)" 'none 0 yes'
}

test_either_knob_turns_detection_off() {
	for knob in nmi_watchdog watchdog_thresh; do
		load
		set_knob $knob 0
		exits 1 nmiwatch status
		has "off: $knob is 0" out
		same "$(cell 0 source)" none
		unload
	done
}

test_the_timer_without_a_buddy_is_cover_only_with_a_dead_man_timer() {
	need_consent
	load source=timer
	leave_cpu_0_alone
	wait_for settled
	if grep -qw hypervisor /proc/cpuinfo; then
		exits 0 nmiwatch status
		has '^0 +timer +visible +watching .* (pit|hpet)$' $STATUS
	else
		exits 1 nmiwatch status
		has '^cpu 0: degraded: no healthy CPU is left as its buddy' out
	fi
	has ': off: offline' out
}

test_the_timer_pulses_without_nmis_at_rest() {
	need_consent
	load source=timer watchdog_thresh=1
	wait_for pulses_reach 20
	# A busy host makes a heartbeat late now and then.
	at_least "$(cell 1 pulses)" $((2 * $(cell 1 nmis))) 'the number of pulses'
}

test_source_timer_gives_the_counter_back() {
	need_injector
	need_cycle_nmi
	need_programs perf
	free=$(free_counters)
	load watchdog_thresh=1
	same "$(free_counters)" $((free - 1))
	set_knob source timer
	same "$(free_counters) $(cell 1 covered)" "$free yes"
	finds_a_lockup_on 1
	set_knob source cycles
	same "$(cell 1 source)" cycles
}

test_without_a_free_counter_the_timer_stands_in_until_there_is_one() {
	need_consent
	need_cycle_nmi
	need_programs perf
	# Asking how many are free would race with it for them.
	perf stat -C 1 -I 50 -o counts -e "$(yes cycles:D | head -n "$(free_counters)" | paste -s -d ,)" &
	wait_for grep -qs cycles counts
	load watchdog_thresh=1
	has '^1 +timer .* degraded +yes .*every PMU counter is taken' $STATUS
	same "$(cell 1 fallback)" busy
	same "$(cell 0 source)" "$(best_source 0)"
	kill $!
	wait_for cell_is 1 source cycles
}

test_a_throttled_counter_is_replaced_and_taken_back() {
	need_injector
	need_cycle_nmi
	load watchdog_thresh=1
	taskset -c 1 sh -c 'while :; do :; done' &
	set_sysctl perf_cpu_time_max_percent 99
	set_sysctl perf_event_max_sample_rate 100
	wait_for cell_is 1 source timer
	wait_for grep -qE '^1 .* degraded +yes .*perf_event_max_sample_rate' $STATUS
	finds_a_lockup_on 1
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	wait_for cell_is 1 source cycles
}

test_a_raw_event_is_used_and_one_that_never_counts_is_noticed() {
	need_cycle_nmi
	load source=cycles nmi_watchdog="$(raw_cycles)"
	same "$(cell 0 source)" cycles
	unload
	# No event on x86. On arm64 it is SW_INCR, which nothing increments.
	load source=cycles nmi_watchdog=r0
	wait_for grep -qE '^0 +timer .* degraded .*never overflows' $STATUS
}

run_tests
