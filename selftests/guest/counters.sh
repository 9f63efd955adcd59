#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The counters knob, nmiwatch stat, and the module's own PMU.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# About 2000 page faults in the kernel, in a child of the shell.
FAULTS='for _ in 1 2 3 4 5 6 7 8; do dd if=/dev/zero of=/dev/null bs=1M count=1 2>/dev/null; done'

# counted EVENT: by the last command that wrote CSV totals to "out".
counted() {
	sed -n "s|^\"$1\",\([0-9]*\),.*|\1|p" out
}

# column_sum N: of a series in CSV.
column_sum() {
	awk -F , -v n="$1" '/^[0-9]/ { sum += $n } END { printf "%.0f\n", sum }' out
}

lock_up() {
	provoke spin
	await "$HEADLINE 1"
	await '^nmiwatch: counted on cpu 1 in'
	release
}

test_a_report_has_the_counts_over_the_lockup() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=500 counters=cpu-clock,page-faults
	lock_up
	has '^nmiwatch: counted on cpu 1 in [0-9]+ ms: cpu-clock [0-9]+; page-faults 0$' text
	nmiwatch incidents --json | tr -d ' \n' >json
	sed -n 's/.*"kind":"lockup","cpu":1,.*"counters":\[{"name":"cpu-clock","span_us":\([0-9]*\),"count":\([0-9]*\)}.*/\1 \2/p' \
		json >pair
	echo >>pair
	read -r span_us count <pair
	near $((count / 1000)) "$span_us" 20 'the clock'
}

test_a_free_running_counter_counts_as_for_perf() {
	[ -e /sys/bus/event_source/devices/msr/events/tsc ] || skip 'no msr/tsc/'
	need_injector
	need_programs perf
	per_us=$(perf stat -C 0 -x , -e msr/tsc/ sleep 0.5 2>&1 |
		awk -F , '/msr/ { printf "%.0f\n", $1 * 1000 / $4 }')
	load watchdog_thresh_ms=500
	exits 0 nmiwatch counters msr/tsc/
	lock_up
	sed -n 's|^counter name=msr/tsc/ span_us=\([0-9]*\) count=|\1 |p' /proc/nmiwatch/incidents |
		sort -n | tail -n 1 >pair
	read -r span_us count <pair
	near $((count / span_us)) "$per_us" 20 'the rate'
	# Long enough to pass 32 bits.
	exits 0 nmiwatch stat -C 0 -I 500 -d $((5000 / per_us + 1)) --csv -e msr/tsc/
	near $(($(column_sum 5) / $(column_sum 3) / 1000)) "$per_us" 10 "the series' rate"
}

test_the_knob_refuses_by_name_and_keeps_its_value() {
	load counters=cs
	for case in 'cyles|cyles. is no name' 'faults,page-faults|page-faults. is named twice' \
		'cs,cs:u,cs:k,faults,cpu-clock|cpu-clock. is more than' 'x@2:1|x. cannot be read' \
		'y@999:0|y. is not on this machine'; do
		exits 1 sh -c "echo '${case%|*}' >$KNOBS/counters"
		logged "^nmiwatch: counters: .${case#*|}"
	done
	same "$(cat $KNOBS/counters)" cs
	exits 2 nmiwatch stat -I 10 -d 0.1 -e faults,faults:u,faults:k,cpu-clock
	exits 0 nmiwatch stat -I 10 -d 0.1 -e faults,faults:u,faults:k,cs
	exits 0 nmiwatch counters ''
	exits 0 nmiwatch stat -I 10 -d 0.1 -e faults,faults:u,faults:k,cpu-clock
}

test_the_knob_neither_waits_for_a_stuck_cpu_nor_makes_another_wait() {
	need_nmi
	need_injector
	load counters=page-faults
	provoke spin
	wait_for cell_is 1 state stalled
	echo cs >$KNOBS/counters
	pulses_grow_by 200
	echo 300 >$KNOBS/watchdog_thresh_ms
	await '^nmiwatch: counted on cpu 1 .*: page-faults not counted throughout'
	lacks 'waiting for a call to be answered' text
}

# series_counts CPU EVENT: a short series has a row in which EVENT counted on that CPU.
series_counts() {
	exits 0 nmiwatch stat -C "$1" -I 20 -d 0.3 --csv -e "$2"
	grep -qE "^[0-9.]+,$1,.*,[1-9][0-9]*\$" out
}

# stall_counts CPU COUNTS
stall_counts() {
	inject "$1" spin 600
	logged "^nmiwatch: counted on cpu $1 in [0-9]+ ms: $2\$"
}

test_beside_a_stuck_cpu_the_others_get_counters_and_it_gets_its_own_later() {
	need_nmi
	need_injector 3
	events='cpu-clock'
	! has_cycle_nmi || events=$(raw_cycles)
	load watchdog_thresh=60 stall_thresh_ms=100
	provoke spin
	wait_for cell_is 1 state stalled
	echo "$events,cs" >$KNOBS/counters
	wait_for series_counts 2 "$events"
	wait_for stall_counts 2 "$events [1-9][0-9]*; cs 0"
	release
	wait_for stall_counts 1 "$events [1-9][0-9]*; cs 0"
}

test_beside_a_stuck_cpu_a_software_event_waits_only_if_it_would_patch_text() {
	need_injector 3
	# The watchdog is off, so only the CPU's silence tells.
	load nmi_watchdog=0 counters=page-faults
	provoke spin
	echo page-faults,cs:k,page-faults:k >$KNOBS/counters
	taskset -c 2 sh -c "while :; do $FAULTS; done" &
	faults=$!
	wait_for series_counts 2 page-faults:k
	! series_counts 2 cs:k || fail 'text was patched beside a stuck cpu'
	echo release >$INJECT
	wait_for series_counts 2 cs:k
	kill $faults
}

test_intels_first_counter_is_refused_beside_a_stall_that_nobody_has_seen() {
	need_cycle_nmi
	grep -q GenuineIntel /proc/cpuinfo || skip 'not Intel'
	need_injector
	load nmi_watchdog=0
	provoke spin
	exits 1 sh -c "echo instructions >$KNOBS/counters"
	logged "^nmiwatch: counters: 'instructions' would be this machine's first"
	release
	echo instructions >$KNOBS/counters
}

test_an_evicted_counter_is_said_to_be_and_the_pulse_stays() {
	need_cycle_nmi
	need_injector
	need_programs perf
	free=$(free_counters)
	load watchdog_thresh_ms=300 counters=cycles:k,cpu-clock
	perf stat -C 1 -I 50 -o counts -e "$(yes cycles:D | head -n "$free" | paste -s -d ,)" &
	wait_for grep -qs cycles counts
	exits 0 nmiwatch stat -C 1 -d 0.1 -e cycles
	has '^ +not counted  cycles' out
	exits 0 nmiwatch stat -C 1 -I 50 -d 0.5 --json -e cycles:k
	has '"cycles:k":null' out
	lacks '"cycles:k":[0-9]' out
	provoke spin
	await ' ms: cycles:k not counted throughout; cpu-clock [1-9]'
	has 'source cycles' text
}

test_a_series_goes_on_through_masked_code() {
	need_nmi
	need_injector
	load
	nmiwatch stat -C 1 -I 0.2 --csv -e cpu-clock >out 2>err &
	wait_for grep -q ',[0-9][0-9]*,[1-9][0-9]*$' out
	stat=$!
	provoke spin
	wait_for grep -q '^1 .*stuck with interrupts off' $STATUS
	before=$(wc -l <out)
	wait_for sh -c "[ \$(wc -l <out) -ge $((before + 300)) ]"
	echo release >$INJECT
	kill $stat
	wait
	has '^time_s,cpu,span_ms,overruns,"cpu-clock"$' out
	has ": $(grep -c '^[0-9]' out) rows, $(column_sum 4) overruns" err
}

test_stat_counts_a_command_and_its_children_as_perf_does() {
	need_programs perf
	by_perf=$(perf stat -x , -e page-faults sh -c "$FAULTS" 2>&1 | sed -n 's/,.*page-faults.*//p')
	sh -c "while :; do $FAULTS; done" &
	exits 2 nmiwatch stat --csv --json -- true
	has 'not both' out
	exits 3 nmiwatch stat --csv -e page-faults,page-faults:u,page-faults:k -- sh -c "$FAULTS; exit 3"
	at_least "$(counted page-faults:k)" 2000 'the number in the kernel'
	near "$(counted page-faults)" "$by_perf" 10 'the number of faults'
	same "$(counted page-faults)" $(($(counted page-faults:u) + $(counted page-faults:k)))
	[ ! -d /sys/module/nmiwatch ]
}

test_stat_leaves_out_a_stuck_cpu_and_says_so() {
	need_nmi
	need_injector
	load watchdog_thresh=60
	exits 0 nmiwatch stat -C 0,1 -e cpu-clock,cs -- sh -c "
		taskset -c 1 sh -c 'echo spin 0 >$INJECT' &
		until grep -q ' stalled ' $STATUS; do sleep 0.05; done"
	has '^ +[0-9]+  cs  \(a CPU is stuck: counted for [1-9][0-9]\.' out
	exits 0 nmiwatch stat -C 0,1 -d 0.1 -e cpu-clock,page-faults
	has '^ +[1-9][0-9]*  cpu-clock  \(a CPU is stuck: counted for [1-9][0-9]\.' out
	has 'not counted  page-faults  \(a CPU is stuck' out
	exits 2 nmiwatch stat -- true
	has 'cpu 1 is stuck' out
	cell_is 1 state stalled
}

test_a_series_adds_up_and_has_no_jump_at_a_hotplug() {
	need_consent
	load
	nmiwatch stat -C 1 -I 20 --csv -e cpu-clock,page-faults:k >out 2>err &
	wait_for grep -q '^[0-9].*[0-9]$' out
	echo 'echo 1 >/sys/devices/system/cpu/cpu1/online' >>undo
	set_online 1 0
	set_online 1 1
	wait_for sh -c "sed -n '/,,\$/,\$p' out | grep -q '[0-9]\$'"
	taskset -c 1 sh -c "$FAULTS"
	wait_for sh -c "[ \$(wc -l <out) -ge $(($(wc -l <out) + 20)) ]"
	kill $!
	wait
	between "$(column_sum 6)" 2000 3000 'the number of faults'
	at_least $(($(column_sum 3) * 11 / 10)) $(($(column_sum 5) / 1000000)) 'the time that passed'
}

test_stat_refuses_bad_arguments_before_it_starts() {
	for case in '-e cyles|cycles' '-e cs,cs|twice' '-I 0.1|from 0.2' '-e cs/5|period' '-C 9999|-C'; do
		# shellcheck disable=SC2086
		exits 2 nmiwatch stat ${case%|*} -- touch ran
		has "${case#*|}" out
	done
	[ ! -e ran ] && [ ! -d /sys/module/nmiwatch ]
}

test_perf_counts_our_stalls_and_lockups() {
	need_nmi
	need_injector
	need_programs perf
	load watchdog_thresh=1 stall_thresh_ms=100
	inject 1 spin 400
	stalls=$(cell 1 stalls)
	cat >provoke <<-EOF
		. $here/bugs.sh
		taskset -c 1 sh -c 'echo spin 700 >$INJECT'
		provoke spin
		until grep -q kind=lockup /proc/nmiwatch/incidents; do sleep 0.1; done
		echo release >$INJECT
		wait
	EOF
	perf stat -C 1 -x , -o counts -e nmiwatch/stalls/,nmiwatch/stall_ns/,nmiwatch/lockups/ sh provoke
	has '^1,,nmiwatch/lockups/' counts
	got=$(sed -n 's|,,nmiwatch/stalls/.*||p' counts)
	at_least "$got" 1 'the number of stalls'
	at_least $(($(cell 1 stalls) - stalls)) "$got" "the module's own number"
	at_least "$(sed -n 's|,,nmiwatch/stall_ns/.*||p' counts)" 1100000000 'their length'
}

test_a_busy_guest_is_never_a_stall() {
	need_consent
	if ! is_x86 || ! modprobe kvm_amd; then
		skip 'needs x86 with kvm_amd'
	fi
	echo 'rmmod kvm_amd' >>undo
	load watchdog_thresh_ms=500 stall_thresh_ms=100
	exits 0 nmiwatch record -C 1 -o p.folded -- taskset -c 1 "$here/busy" guest 1500
	at_least "$(samples p.folded '\[guest\]')" 10 'the number of samples in the guest'
	lacks 'kind=(lockup|hog)|vcpu_(run|enter)' /proc/nmiwatch/incidents
}

run_tests
