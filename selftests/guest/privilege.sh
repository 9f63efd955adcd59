#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What those who are not root can see and do, and what kptr_restrict hides from root.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

KERNEL_ADDRESS='ffff[0-9a-f]{12}'

# as WHO COMMAND...: see as_nobody.c.
as() {
	"$here/as_nobody" "$@"
}

open_the_device_to_all() {
	chmod 666 /dev/nmiwatch
	chmod 777 .
}

has_no_say_and_learns_nothing() {
	need_injector
	load stall_thresh_ms=20
	set_sysctl perf_event_paranoid 2
	taskset -c 1 sh -c "printf secret >/proc/self/comm; echo spin 0 >$INJECT" &
	wait_for cell_is 1 state stalled
	# That shows before the stall is long enough to be an incident.
	! has_nmi || pulses_grow_by 100
	release
	wait_for grep -q comm=secret /proc/nmiwatch/incidents

	find /proc/nmiwatch $KNOBS /sys/module/nmiwatch/ /sys/bus/event_source/devices/nmiwatch/ \
		/dev/nmiwatch \( -type f -o -type c \) ! -path '*/notes/*' >files
	has parameters/max_stack files
	# shellcheck disable=SC2016
	as "$1" sh -c 'while read -r file; do true 2>/dev/null >>"$file" && echo "$file"; done; true' \
		<files >writable
	is_empty writable
	as "$1" xargs cat <files >seen 2>denied || true
	has '^cpu +source' seen
	lacks "$KERNEL_ADDRESS|secret|inject_" seen
	has 'incidents.*Permission denied' denied

	exits 2 as "$1" nmiwatch stat -C 0 -d 0.1 -e nmiwatch/stalls/
	has 'not allowed. It needs root or CAP_PERFMON' out
	# The capability counts, and not just the mode.
	open_the_device_to_all
	exits 2 as "$1" nmiwatch record -d 0.1
	has 'Operation not permitted. It needs root' out
	chmod 666 /proc/nmiwatch/selftest
	exits 1 as "$1" sh -c 'echo 1 >/proc/nmiwatch/selftest'
	has 'not permitted' out
}

test_an_ordinary_user_has_no_say_and_learns_nothing() {
	has_no_say_and_learns_nothing plain
}

test_root_of_a_user_namespace_has_no_say_and_learns_nothing() {
	as namespace true || skip 'ordinary users get no user namespaces'
	has_no_say_and_learns_nothing namespace
}

test_each_subcommand_works_for_an_ordinary_user_or_says_what_it_needs() {
	exits 2 as plain nmiwatch top -n 1
	has 'not loaded. Run this as root' out
	load
	as plain nmiwatch status >out || [ $? = 1 ]
	has '^0 ' out
	exits 1 as plain nmiwatch explain /dev/null
	for words in selftest incidents 'counters cs' 'record -d 1' 'record -e cs -d 1' 'top -n 1' \
		'stat -I 100 -d 1 -e cs'; do
		# shellcheck disable=SC2086
		exits 2 as plain nmiwatch $words
		has '(takes|needs) root' out
	done
	same "$(wc -w <$KNOBS/counters)" 0
}

# names_are_hidden [as WHO]: also those of a module that is loaded during the session.
names_are_hidden() {
	rm -f p.folded started loaded
	"$@" nmiwatch record -C 0 -o p.folded -- \
		sh -c 'touch started; until [ -e loaded ]; do sleep 0.05; done' >out 2>&1 &
	wait_for test -e started
	modprobe test_lockup time_nsecs=100000000 2>/dev/null || true
	touch loaded
	wait $! || fail "$(cat out)"
	has 'no addresses.*CAP_SYSLOG.*kptr_restrict' out
	found '^modprobe;.*\[unknown\]_\[k\]'
	sed 's/\[unknown\]_\[k\]//g' p.folded >named
	lacks "_\\[k\\]|$KERNEL_ADDRESS" named
}

test_cap_perfmon_alone_samples_but_gets_no_symbols_and_no_say() {
	need_test_lockup 1
	load
	set_sysctl kptr_restrict 1
	open_the_device_to_all
	names_are_hidden as perfmon
	exits 1 as perfmon cat /proc/nmiwatch/incidents
	exits 1 as perfmon sh -c "echo 0 >$KNOBS/nmi_watchdog"
}

test_kptr_restrict_hides_symbols_from_root_at_2_and_not_at_1() {
	need_test_lockup 1
	load
	set_sysctl kptr_restrict 2
	names_are_hidden
	set_sysctl kptr_restrict 1
	record 'modprobe test_lockup time_nsecs=100000000 || true'
	found ';test_lockup_init_\[k\]'
}

run_tests
