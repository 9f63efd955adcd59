#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Stalls that end by themselves, and the commands "incidents" and "selftest".
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

INCIDENTS=/proc/nmiwatch/incidents
TRACING=/sys/kernel/tracing

# stall CPU BUG PULSES: a millisecond each, however often the host takes the CPU away.
stall() {
	start "$1" "$2"
	wait_for pulses_reach $(($(cell "$1" pulses) + $3)) "$1"
	echo release >$INJECT
	wait $!
}

test_a_stall_is_logged_with_its_task_time_length_and_stack() {
	need_nmi
	need_injector
	load stall_thresh_ms=100
	before=$(date +%s)
	stall 1 spin 150
	await "^nmiwatch: cpu 1 stalled for [0-9]+ ms with interrupts off: pid $! \(sh\), .* inject_spin"
	lacks 'LOCKUP|Call Trace' text
	has "^incident .*kind=stall cpu=1 pid=$! comm=sh .* ended=1 .* function=inject_spin " $INCIDENTS
	has '^ inject_spin\+0x.* \[nmiwatch_inject\]$' $INCIDENTS
	at_least "$(values length_us inject_spin)" 100000 'the length'
	at_least "$(values time inject_spin | cut -d . -f 1)" "$before" 'the time'
	at_least "$(date +%s)" "$(values time inject_spin | cut -d . -f 1)" 'the present'
	same "$(stat -c %a $INCIDENTS)" 400
}

test_the_true_length_lies_within_the_uncertainty() {
	need_nmi
	need_injector
	load stall_thresh_ms=100
	inject 1 spin 1000
	length=$(values length_us inject_spin)
	at_least $((length + $(values uncertainty_us inject_spin))) 999000 'the upper bound'
	at_least "$(awk '$1 == 1 { print $2 }' /proc/nmiwatch/histogram)" "$length" 'the total'
	# The columns after the total are for up to 8 ms, 16 ms and so on.
	at_least "$(awk -v us="$length" '$1 == 1 { i = 3; for (b = 8000; b < us; b *= 2) i++; print $i }' \
		/proc/nmiwatch/histogram)" 1 'its bucket'
}

test_none_shorter_than_the_setting_is_logged() {
	need_nmi
	need_injector
	load stall_thresh_ms=400
	inject 1 sections 1000 100000
	lacks inject_ $INCIDENTS
	set_knob stall_thresh_ms 0
	inject 1 spin 600
	lacks inject_ $INCIDENTS
}

stalls_dropped() {
	inject 1 sections 500 20000
	grep -q '^dropped lockups=0 stalls=[1-9]' $INCIDENTS
}

test_a_flood_of_stalls_evicts_no_lockup_and_is_counted_but_not_printed() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100
	provoke spin
	await "$HEADLINE 1"
	release
	set_knob watchdog_thresh 10
	set_knob stall_thresh_ms 8
	wait_for stalls_dropped
	set_knob nmi_watchdog 0
	same "$(values kind inject_spin)" lockup
	same "$(grep -c 'kind=stall' $INCIDENTS)" 64
	same $((64 + $(sed -n 's/^dropped.* stalls=//p' $INCIDENTS))) \
		"$(awk 'NR == 1 { for (i = 1; $i != "stalls"; i++); } NR > 1 { n += $i } END { print n }' $STATUS)"
	read_log
	between "$(grep -c 'stalled for' text)" 1 10 'the number of lines'
}

test_the_tracepoints_tell_of_a_stall_a_lockup_and_its_end() {
	need_nmi
	need_injector
	need_programs trace-cmd
	load stall_thresh_ms=50
	echo "echo >$TRACING/set_event" >>undo
	trace-cmd start -e nmiwatch:stall -e nmiwatch:lockup -e nmiwatch:recover
	stall 1 loop 100
	set_knob watchdog_thresh_ms 100
	provoke spin
	await "$HEADLINE 1"
	release
	trace-cmd extract >/dev/null 2>&1
	trace-cmd report >events
	has ' stall: +kind=stall cpu=1 .* length_ns=[0-9]{8,} .*inject_loop' events
	same "$(sed -n 's/.* \([a-z]*\): *kind=lockup cpu=1 .*inject_spin.*/\1/p' events | xargs)" \
		'lockup recover'
}

test_incidents_groups_one_bug_on_any_cpu_and_writes_its_profile() {
	need_nmi
	need_injector 3
	load stall_thresh_ms=50
	stall 1 spin 100
	stall 2 spin 100
	stall 1 loop 100
	# Or the host's own stalls could come between two of these readings.
	set_knob nmi_watchdog 0
	exits 0 nmiwatch incidents -o all.folded
	has '^inject_spin: count 2, worst [0-9.]+ ms, total [0-9.]+ ms, cpu 1[-,]2$' out
	has '^inject_loop: count 1,' out
	has '^sh;.*;inject_write_\[k\];inject_loop_\[k\];inject_step_two_\[k\] [0-9]+$' all.folded
	same "$(samples all.folded .)" "$(sed -n 's/^incident.* samples=\([0-9]*\).*/\1/p' $INCIDENTS |
		awk '{ n += $1 } END { print n }')"

	exits 0 nmiwatch incidents --json --since 1h
	tr -d ' \n' <out >json
	has "\"signature\":\"inject_spin\",\"count\":2,\"worst_us\":$(values length_us inject_spin |
		sort -n | tail -n 1),\"total_us\":$(($(values length_us inject_spin | paste -s -d +))),\"cpus\":\[1,2\]" json
	exits 0 nmiwatch incidents --since "@$(($(date +%s) + 2))"
	has '^Incidents: 0\.' out
}

test_incidents_follows_a_lockup_to_its_end_and_keeps_a_name_as_text() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=200
	nmiwatch incidents --follow --json -o all.folded >json &
	follower=$!
	nmiwatch incidents --follow >lines &
	taskset -c 1 sh -c "printf 'a \";\\n\\377' >/proc/self/comm; echo spin 0 >$INJECT" &
	wait_for grep -q '"signature":"inject_spin","kind":"lockup".*"ended":false' json
	echo release >$INJECT
	wait_for grep -q '"signature":"inject_spin".*"ended":true' json
	wait_for grep -qE ' lockup on cpu 1, [0-9.]+ to [0-9.]+ ms, .*: inject_spin$' lines
	kill $follower
	wait $follower
	grep -qF '"comm":"a\\x20\";\\x0a\\xff"' json
	has '^a "\\x3b\\x0a\\xff;.*inject_spin' all.folded
	same "$(grep -c '"signature":"inject_spin"' json)" 2
}

test_names_outlive_their_module() {
	need_nmi
	need_injector
	load stall_thresh_ms=50
	stall 1 spin 100
	wait_for rmmod nmiwatch_inject
	has '^ inject_spin\+' $INCIDENTS
}

test_incidents_says_what_is_wrong() {
	exits 2 nmiwatch incidents
	has 'not loaded' out
	load
	for since in 10 yesterday 1e9s -5m 2026-02-30 ''; do
		exits 2 nmiwatch incidents --since "$since"
		has "--since takes .* not '$since'" out
	done
	exits 0 nmiwatch incidents --since '2026-02-28 10:00'
	exits 2 nmiwatch incidents -o missing/a.folded
	exits 2 su nobody -c 'nmiwatch incidents'
	has 'takes root' out
}

test_selftest_is_seen_on_every_cpu_and_neither_logs_nor_panics() {
	need_consent
	load stall_thresh_ms=20
	exits 0 nmiwatch selftest
	if has_nmi; then
		same "$(grep -c '^cpu [0-9]*: ok: .* and its stack' out)" "$CPUS"
	else
		same "$(grep -c '^cpu [0-9]*: ok: its buddy' out)" "$CPUS"
	fi
	set_knob watchdog_thresh_ms 20
	exits 0 nmiwatch selftest
	# A report of the host's own making may well show the selftest on another CPU.
	lacks '^ nw_selftest' $INCIDENTS
	read_log
	lacks 'stalled for .*nw_selftest' text
}

# With the softirq that waits behind it, the stall is longer than two thresholds.
test_a_selftest_is_no_hog_once_the_threshold_is_back() {
	need_cycle_nmi
	need_injector
	load watchdog_thresh_ms=20
	start 0 long_softirqs 1
	for _ in $(seq 10); do
		taskset -c 1 sh -ec "for _ in $(seq -s ' ' 20); do echo 1 >/proc/nmiwatch/selftest; done"
		lacks '^ nw_selftest' $INCIDENTS
	done
}

test_selftest_fails_where_a_lockup_would_be_missed() {
	need_consent
	exits 1 nmiwatch selftest
	load watchdog_cpumask=0
	exits 1 nmiwatch selftest
	has '^cpu 0: ok' out
	has '^cpu 1: FAILED: off: it is not in watchdog_cpumask' out
	exits 2 su nobody -c 'nmiwatch selftest'
	has 'takes root' out
}

run_tests
