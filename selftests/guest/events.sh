#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# nmiwatch record -e and --counters.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

COUNTED=$here/counted

# count_in FUNCTION: the first counter's column in the tables in "out", a line for each.
count_in() {
	awk -v name="$1" '$NF == name { print $4 }' out
}

test_each_event_has_its_own_profile_weighted_by_its_count() {
	need_consent
	need_programs perf
	exits 0 nmiwatch record -C 1 -e page-faults,minor-faults/10 -e cpu-clock \
		-o p.folded -o p.data -o p.pb.gz -- taskset -c 1 "$COUNTED" faults 600
	same "$(samples p.page-faults.folded '^counted;.*;main;fault;touch_many ')" 600
	same "$(samples p.page-faults.folded '^counted;.*;main;fault;touch_few ')" 200
	same "$(samples p.minor-faults.folded ';touch_many ')" 60
	same "$(count_in touch_many | head -n 2 | xargs)" '600 600'
	at_least "$(samples p.cpu-clock.folded '^counted;')" 3 'the samples of its time'
	has 's of minor-faults with period 10: [0-9]+ samples taken, 0 lost' out
	perf script -i p.minor-faults.data -G -F period,event,ip,sym >listing
	same "$(grep -cE ' 10 +minor-faults.* touch_few$' listing)" 20
	zcat p.pb.gz | strings >names
	has 'minor-faults with period 10' names
	has 'cpu-clock with period' names
}

test_an_event_of_one_process_leaves_out_the_others() {
	mkfifo go
	sh -c "read -r _ <go; $COUNTED faults 30" &
	exits 0 nmiwatch record -p $! -e page-faults:u -o p.folded -- \
		sh -c "$COUNTED faults 60; echo >go; while [ -e /proc/$!/exe ]; do sleep 0.05; done"
	same "$(samples p.folded ';touch_many ')" 30
	has ' left out' out
}

test_every_write_to_a_variable_is_counted_with_its_stack() {
	need_injector
	[ -d /sys/bus/event_source/devices/breakpoint ] || skip 'no hardware breakpoints'
	address=$(printf 0x%x "$(cat /sys/module/nmiwatch_inject/parameters/watched_at)")
	# A kernel that lists its variables has the module's near the end.
	watched=$(tail -c 500000 /proc/kallsyms | grep -ow inject_watched || echo "$address")
	echo "watching $watched"
	exits 0 nmiwatch record -e "mem:$watched:w,mem:$address+4/4:w" -o p.folded -- \
		taskset -c 1 sh -c "echo writes 0 300 >$INJECT"
	first=p.mem-$watched-w.folded
	# By x86's frame pointers, perf skips the caller of a function that makes no frame.
	callers='^sh;.*;inject_write_\[k\];(inject_writes_\[k\];)?'
	same "$(samples "$first" "${callers}inject_write_often_\\[k\\] ")" 300
	same "$(samples "$first" "${callers}inject_write_seldom_\\[k\\] ")" 100
	has ' 400 samples taken, 0 lost; 400 counted' out
	has ' 100 samples taken, 0 lost; 100 counted' out
}

test_lost_samples_are_said_and_their_events_go_to_no_other() {
	need_consent
	exits 0 nmiwatch record -C 1 -e page-faults/2 -o p.folded -- taskset -c 1 sh -c "
		kill -STOP \$PPID
		until grep -q '^State:.T' /proc/\$PPID/status; do :; done
		$COUNTED deep-faults 3000
		kill -CONT \$PPID
		exec $BUSY calls 200"
	counted=$(sed -n 's/.* \([0-9]*\) counted$/\1/p' out)
	lost=$(sed -n 's/.* \([0-9]*\) lost;.*/\1/p' out)
	at_least "$lost" 400
	at_least "$counted" 3000
	same "$(taken)" $((counted / 2))
	same "$(awk '$2 ~ /\./ { sum += $4 } END { print sum }' out)" $((2 * ($(taken) - lost)))
	found '^counted;\[truncated\];descend;.*;touch_many '
}

test_throttling_is_said_and_each_event_gets_the_names_that_come_late() {
	need_consent
	# The rate can only be set while perf may lower it.
	set_sysctl perf_cpu_time_max_percent 25
	set_sysctl perf_event_max_sample_rate 100
	exits 0 nmiwatch record -C 1 -e cpu-clock/100000,task-clock -o p.folded -- \
		taskset -c 1 "$BUSY" late-jit 300
	has 'Throttled [1-9]' out
	has 'sampling task-clock at 100 Hz' out
	has 'Late.*::run ' p.cpu-clock.folded
	has 'Late.*::run ' p.task-clock.folded
}

test_a_cpu_that_comes_online_is_sampled() {
	need_consent
	echo "echo 1 >/sys/devices/system/cpu/cpu1/online" >>"$scratch/undo"
	set_online 1 0
	exits 0 nmiwatch record -C 1 -e page-faults -o p.folded -- sh -c "
		events() { ls -l /proc/\$PPID/fd | grep -c perf_event; }
		before=\$(events)
		echo 1 >/sys/devices/system/cpu/cpu1/online
		until [ \$(events) = \$((before + 2)) ]; do sleep 0.1; done
		taskset -c 1 $COUNTED faults 30"
	same "$(samples p.folded ';touch_many ')" 30
	has 'A CPU was stuck, or came online' out
}

test_events_do_not_wait_for_a_stuck_cpu() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=200
	# A short stall is waited out.
	BUG_MS=700 start 1 spin
	exits 0 nmiwatch record -C 0 -e page-faults -o p.folded -- sh -c "
		$COUNTED faults 30
		taskset -c 1 sh -c 'echo spin 0 >$INJECT' &
		until grep -q ' stalled ' $STATUS; do sleep 0.05; done"
	cell_is 1 state stalled
	same "$(samples p.folded ';touch_many ')" 30
	refused "cpu 1 is stuck, and the event 'cs' cannot" -C 0 -e cs
}

test_a_recording_starts_beside_a_stuck_cpu_that_is_not_watched() {
	need_injector
	load nmi_watchdog=0
	provoke spin
	exits 0 nmiwatch record -C 0 -d 0.1
	exits 0 nmiwatch record -d 0.1 -e cpu-clock
	has 'A CPU was stuck' out
	# It has not just run out.
	kill -0 $!
}

test_a_rate_limit_that_perf_lowers_for_our_events_is_put_back() {
	need_cycle_nmi
	need_consent
	limit=/proc/sys/kernel/perf_event_max_sample_rate
	load nmi_watchdog=0
	# So little that any machine's interrupts take longer.
	set_sysctl perf_cpu_time_max_percent 1
	set_sysctl perf_event_max_sample_rate 100000
	exits 0 nmiwatch record -C 0 -e cycles -- sh -c "while [ \$(cat $limit) = 100000 ]; do :; done"
	same "$(cat $limit)" 100000
	has 'It is back at 100000' out
}

test_events_that_share_a_counter_say_so_and_leave_the_watchdog_its_own() {
	need_cycle_nmi
	need_consent
	raw=$(raw_cycles)
	load source=cycles
	wait_for settled
	exits 0 nmiwatch record -C 1 -F 100 -e "r0,$raw,$raw:u,$raw:k,cycles,cycles:u,cycles:k,r0:u" \
		-- taskset -c 1 sh -c "$BUSY calls 300; cp $STATUS status"
	has 'Multiplexed: it had a counter for [0-9.]+% of the time' out
	has '^ *1 +cycles .* watching' status
}

# A heartbeat that samples idle time can read the clock before an NMI, and take its pulse after it.
test_the_clock_is_missed_in_no_sample_of_a_cpu_that_comes_out_of_idle() {
	load nmi_watchdog=0
	exits 0 nmiwatch record -C 1 -F $((10000 * 60 / PATIENCE)) -d 3 --counters cpu-clock
	has '^In these samples: cpu-clock [1-9]' out
}

test_counters_on_samples_add_up_to_what_perf_counts() {
	need_consent
	need_programs perf
	exits 0 perf stat -C 1 -x , -o theirs -e page-faults -- \
		nmiwatch record -C 1 --counters page-faults,cpu-clock -o p.pb.gz -- \
		taskset -c 1 sh -c "$COUNTED faults 1500; exec $BUSY calls 2000"
	ours=$(sed -n 's/^In these samples: page-faults \([0-9]*\),.*/\1/p' out)
	at_least "$ours" 2000
	near "$ours" "$(awk -F , '/page-faults/ { print $1 }' theirs)" 5 'the number of faults'
	same "$(awk '$1 ~ /^[0-9]+$/ { sum += $4 } END { print sum }' out)" "$ours"
	at_most "$(count_in leaf)" 500 'the number of faults in a function that has none'
	zcat p.pb.gz | strings >names
	has page-faults names
}

test_a_counter_that_has_been_evicted_is_missed_and_not_zero() {
	need_cycle_nmi
	need_consent
	need_programs perf
	load source=cycles
	wait_for settled
	exits 0 perf stat -C 1 -o /dev/null -e "$(yes cycles:D | head -n 20 | paste -s -d ,)" -- \
		nmiwatch record -C 1 --counters cycles:u,page-faults -- taskset -c 1 "$BUSY" calls 200
	has '^cycles:u was missed in [1-9]' out
	lacks '^page-faults was missed' out
	same "$(count_in leaf)" missed
}

test_mistakes_are_refused_by_name_before_anything_starts() {
	refused "unknown event 'cylces'. Did you mean cycles" -e cs,cylces
	refused "'cs' is named twice" -e cs -e cs/5
	refused "lacks the event 'software/config=99/'" -e cs,software/config=99/ -o p.data
	refused "no room for the event 'cs:k'" --counters cs,faults,cpu-clock,cs:u,cs:k
	refused 'must be at least 10000' -e cpu-clock/5
	refused 'e and --counters do not go together' -e cs --counters faults
	refused 'e and --irqs-off do not go together' -e cs --irqs-off
	refused 'e and --every do not go together' -e cs --every 1 -o %S.svg
	[ ! -d /sys/bus/event_source/devices/msr ] ||
		refused "'msr/tsc/' can be counted, but not sampled" -e msr/tsc/
	same "$(echo *)" 'cleared out why'
	[ ! -d /sys/module/nmiwatch ] || fail 'the module was loaded'
	refused "lacks .*'software/config=99/'" --counters software/config=99/
}

run_tests
