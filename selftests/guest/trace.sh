#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The nmiwatch:sample tracepoint.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

TRACING=/sys/kernel/tracing

test_trace_cmd_alone_starts_sampling_and_names_functions_between_other_events() {
	need_injector
	need_programs trace-cmd
	load nmi_watchdog=0
	exits 0 trace-cmd record -e nmiwatch -e sched_process_exec -e sched_process_exit \
		taskset -c 1 sh -c "echo \$\$ >pid; echo sections 700 5000 >$INJECT"
	wait_for cell_is 1 source none
	trace-cmd report | grep -E "^ *sh-$(cat pid) +\[001\]" >events
	stack='stack=[^ ]*inject_sections[^ ]*<-vfs_write<-'
	grep -oE " sched_process_ex(ec|it):|$stack" events | sed 's/[:=].*//' | uniq >order
	same "$(xargs <order)" 'sched_process_exec stack sched_process_exit'
	at_least "$(grep -cE " sample: +context=task .*$stack" events)" 10 'the number of samples'
	if has_nmi; then
		has 'masked=1 nmi=1 weight_ns=[1-9][0-9]* stack=inject_masked_section\+0x' events
		lacks 'masked=0 .*stack=inject_masked_section' events
	else
		lacks 'nmi=1' events
	fi
}

test_a_slow_probe_does_not_pass_for_a_slow_cpu_and_starve_it() {
	need_cycle_nmi
	need_injector
	need_programs perf
	load nmi_watchdog=0
	start 0 slow_probe 1500
	taskset -c 1 sh -c 'until [ -e after ]; do :; done' &
	taskset -c 0 perf stat -x , -o counts -C 1 -e cycles -D 1000 sh -c "
		sleep 1.1; cat /proc/nmiwatch/status >before
		sleep 1; cat /proc/nmiwatch/status >after"
	release
	nmis=$(awk '$1 == 1 { nmis = $7 - nmis } END { print nmis }' before after)
	at_least "$(($(sed -n 's/,.*cycles.*//p' counts) / nmis))" 200000 'the cycles between NMIs'
}

# Sets $instance to a trace buffer that lasts until the test ends.
new_instance() {
	[ -d $TRACING/instances ] || skip "no tracefs in $TRACING"
	instance=$(mktemp -d $TRACING/instances/nmiwatch.XXXXXX)
	echo "rmdir $instance" >>"$scratch/undo"
}

# trace INSTANCE 0|1
trace() {
	echo "$2" >"$1/events/nmiwatch/sample/enable"
}

# gets_samples INSTANCE: from now on.
gets_samples() {
	: >"$1/trace"
	wait_for grep -q ' sample: context=' "$1/trace"
}

test_sampling_lasts_as_long_as_any_tracer_or_session_wants_it() {
	load nmi_watchdog=0
	new_instance
	first=$instance
	new_instance
	trace "$first" 1
	trace "$instance" 1
	trace "$first" 0
	exits 0 nmiwatch record -F 100 -C 0 -d 0.1
	gets_samples "$instance"
	trace "$instance" 0
	wait_for cell_is 0 source none
}

test_a_filter_keeps_only_masked_work() {
	need_nmi
	need_injector
	load nmi_watchdog=0
	new_instance
	echo 'masked == 1 && context < 4' >"$instance/events/nmiwatch/sample/filter"
	trace "$instance" 1
	inject 1 sections 0 5000 &
	wait_for grep -q 'stack=inject_masked_section' "$instance/trace"
	release
	trace "$instance" 0
	lacks 'masked=0|context=(idle|guest)' "$instance/trace"
}

test_the_module_unloads_while_it_is_traced() {
	load nmi_watchdog=0
	new_instance
	trace "$instance" 1
	gets_samples "$instance"
	rmmod nmiwatch
	load nmi_watchdog=0
	cell_is 0 source none
}

run_tests
