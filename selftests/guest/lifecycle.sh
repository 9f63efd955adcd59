#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Turning the parts on and off, hotplug, and unloading.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Everything that the module could leave behind and that can be seen from outside.
traces() {
	ls -d /proc/nmiwatch /proc/sys/nmiwatch /dev/nmiwatch /sys/module/nmiwatch 2>/dev/null || true
	grep -hs 'nmiwatch\b' /proc/[0-9]*/comm /proc/misc /sys/devices/system/cpu/hotplug/states || true
	# An unloaded module's functions have no names any more.
	grep -E 'heartbeat|, 0x[0-9a-f]+, S:' /proc/timer_list || true
	grep -E 'nw_ring|^[^ ]+ +[0-9]+ 0x.* user' /proc/vmallocinfo || true
	! has_cycle_nmi || ! command -v perf >/dev/null || free_counters
}

test_after_20_rounds_of_hotplug_a_cpu_is_still_watched_and_sampled() {
	need_injector
	load watchdog_thresh_ms=300
	source=$(cell 1 source)
	nmiwatch record -C 1 -o p.folded -- sh -c ': >running; while [ -e running ]; do sleep 1; done' \
		>out 2>&1 &
	wait_for test -e running
	echo 'echo 1 >/sys/devices/system/cpu/cpu1/online' >>undo
	for _ in $(seq 20); do
		set_online 1 0
		set_online 1 1
	done
	wait_for settled
	same "$(cell 1 source) $(cell 1 covered)" "$source yes"
	inject 1 sections 500 200
	inject 1 spin 1500
	await "$HEADLINE 1|cpu 1 not responding"
	rm running
	wait $!
	at_least "$(samples p.folded inject_sections)" 5 'the number of samples'
}

test_the_watchdog_comes_and_goes_without_a_gap_in_a_session() {
	need_injector
	load
	cat >flip <<-EOF
		for round in 1 2 3 4; do
			echo \$((round % 2)) >$KNOBS/nmi_watchdog
			taskset -c 1 sh -c "printf round\$round >/proc/self/comm; echo sections 400 100 >$INJECT"
		done
	EOF
	exits 0 nmiwatch record -C 1 -o p.folded -- sh flip
	for round in 1 2 3 4; do
		at_least "$(samples p.folded "^round$round;.*inject_sections")" 10 "round $round"
	done
}

test_sessions_come_and_go_without_a_gap_in_the_watchdog() {
	need_nmi
	need_injector
	load watchdog_thresh=1
	exits 0 nmiwatch record -d 0.1
	nmiwatch record >out 2>&1 &
	recorder=$!
	pulses_grow_by 300
	inject 1 spin 0 &
	wait_for cell_is 1 state stalled
	kill -KILL $recorder
	await "$HEADLINE 1"
	# Nor does its death make a second CPU wait.
	has 'kind=lockup cpu=1 .* ended=0 ' /proc/nmiwatch/incidents
	lacks 'waiting for a call' text
}

max_stack_is_free() {
	echo 10 2>/dev/null >$KNOBS/max_stack
}

test_a_killed_reader_ends_its_session_and_the_source_with_it() {
	need_consent
	load nmi_watchdog=0
	nmiwatch record >out 2>&1 &
	pulses_grow_by 10
	! max_stack_is_free || fail 'max_stack changed during a session'
	kill -KILL $!
	wait_for max_stack_is_free
	wait_for cell_is 1 source none
}

test_rmmod_leaves_nothing_behind() {
	need_consent
	traces >before
	load watchdog_thresh_ms=100
	exits 0 nmiwatch record -d 0.1
	traces >during
	has heartbeat during
	has nmiwatch:online during
	wait_for unload
	traces | diff before -
}

# Lets /proc/PID/fail-nth reach every allocation that this kernel can make fail.
need_faults() {
	[ -d /sys/kernel/debug/failslab ] || skip 'no CONFIG_FAILSLAB'
	for file in /sys/kernel/debug/fail*/ignore-gfp-* /sys/kernel/debug/fail*/verbose \
		/sys/kernel/debug/fail*/min-order; do
		[ -e "$file" ] || continue
		echo "echo $(cat "$file") >$file" >>undo
		echo 0 >"$file"
	done
}

test_a_set_up_that_fails_at_any_allocation_unwinds_completely() {
	need_injector
	need_faults
	traces >before
	"$here/fail_each" load "$(modinfo -F filename nmiwatch)"
	traces | diff before -
	load
	"$here/fail_each" session
	max_stack_is_free
	wait_for unload
	traces | diff before -
}

test_a_counter_that_cannot_be_made_is_done_without_and_then_made() {
	need_cycle_nmi
	need_consent
	need_faults
	free=$(free_counters)
	load source=timer watchdog_thresh=1
	thread=$(grep -lx nmiwatch/1 /proc/[0-9]*/comm)
	nth=0
	while nth=$((nth + 1)); do
		echo $nth >"${thread%comm}fail-nth"
		set_knob source auto
		[ "$(cat "${thread%comm}fail-nth")" = 0 ] || break
		same "$(cell 1 covered)" yes
		wait_for cell_is 1 source cycles
		set_knob source timer
	done
	echo 0 >"${thread%comm}fail-nth"
	logged 'cpu 1: degraded: no memory for a cycle counter'
	wait_for unload
	same "$(free_counters)" "$free"
}

counted_in_a_stall() {
	inject 1 spin 300
	grep -q '^counter name=cpu-clock .* count=' /proc/nmiwatch/incidents
}

test_a_further_counter_is_done_without_until_it_can_be_made() {
	need_nmi
	need_injector
	need_faults
	load stall_thresh_ms=50
	# It is made by a worker of the CPU that writes the knob. One that is long idle may exit.
	grep -l '^kworker/0:' /proc/[0-9]*/comm | sed 's/comm$/fail-nth/' >workers
	sed 's/^/echo 0 >/' workers >>undo
	while read -r worker; do echo 1 >"$worker" || [ ! -e "$worker" ]; done <workers
	set_knob counters cpu-clock
	wait_for counted_in_a_stall
	xargs cat <workers >left || true
	has '^0$' left
}

run_tests
