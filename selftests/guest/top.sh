#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# nmiwatch top, without a terminal.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

shows() {
	grep -qE -e "$1" out
}

test_it_loads_the_module_with_the_watchdog_off_and_prints_plain_updates() {
	exits 0 nmiwatch top -n 2 -I 200
	same "$(cat $KNOBS/nmi_watchdog)" 0
	same "$(grep -cE '^[0-9:]{8}  [0-9.]+ s at 997 Hz' out)" 2
	same "$(grep -cE '^ *[0-9]+ ( *[0-9.]+% \[|unseen|no samples)' out)" $((2 * CPUS))
	same "$(grep -c '^The watchdog is off.*nmi_watchdog=1' out)" 2
	lacks '[^ -~]' out
	# Each update's table adds up to its own samples.
	same "$(awk '/ samples taken/ { sub(/.*: /, ""); sum = 0; table = 0; taken = $1 - $4 }
		table { sum += $1 } /self %/ { table = 1 } /^$/ { print sum - taken }' out | xargs)" '0 0'
}

test_it_shows_masked_time_and_its_function_while_a_record_runs() {
	need_injector
	load nmi_watchdog=0
	nmiwatch record -C 1 -o p.folded -- taskset -c 1 sh -c "echo sections 0 5000 >$INJECT" \
		>recorded 2>&1 &
	record=$!
	nmiwatch top -C 0-1 -I 500 --irqs-off >out 2>&1 &
	if has_nmi; then
		# Four fifths, less whatever a busy host takes away from the CPU.
		wait_for shows '^   1 +[1-9][0-9]\.[0-9]% \[#'
		wait_for shows ' nmiwatch_inject +inject_masked_section$'
		lacks inject_open_section out
	else
		await 'sections starts'
		wait_for shows '^   1 unseen$'
	fi
	kill $!
	wait $!
	echo release >$INJECT
	wait $record
	at_least "$(samples p.folded inject_sections)" 10 "the number of record's samples"
}

test_it_shows_a_lockup_while_it_lasts_and_keeps_names_as_text() {
	need_nmi
	need_injector
	# Or a slow machine has incidents of its own before the first screen.
	load watchdog_thresh=60 stall_thresh_ms=10000
	nmiwatch top -F 100 -I 200 >out 2>&1 &
	top=$!
	wait_for shows '^None so far'
	set_knob watchdog_thresh_ms 200
	taskset -c 1 sh -c "printf 'a\\033[2J\\n\\377' >/proc/self/comm; echo spin 0 >$INJECT" &
	task='a\\x1b\[2J\\x0a\\xff'
	wait_for shows "^[0-9:]{8} +1 +[0-9]{3,}\\+ lockup +$task +inject_spin\$"
	echo release >$INJECT
	wait_for shows "^[0-9:]{8} +1 +[0-9]{3,}  lockup +$task +inject_spin\$"
	kill $top
	wait $top
	lacks '[^ -~]' out
}

test_it_names_the_user_code_of_one_process_and_ends_with_it() {
	load nmi_watchdog=0
	"$here/busy" calls 60000 &
	busy=$!
	dd if=/dev/urandom of=/dev/null &
	nmiwatch top -p $busy -I 300 >out 2>&1 &
	wait_for shows ' busy +leaf$'
	kill $busy
	wait $!
	lacks 'chacha|urandom' out
}

# refused PATTERN ARGUMENT...
refused() {
	pattern=$1
	shift
	exits 2 nmiwatch top "$@"
	has "$pattern" out
}

test_bad_arguments_are_refused_by_name_before_anything_starts() {
	refused "from 1 to 20000, not '0'" -F 0
	refused "from 100 to 3600000, not '1'" -I 1
	refused "n takes a whole number.*not 'x'" -n x
	refused 'has no cpu 8000' -C 8000
	refused "no argument such as 'ls'" ls
	[ ! -d /sys/module/nmiwatch ]
}

test_a_full_disk_ends_it_with_an_error() {
	exits 2 sh -c 'nmiwatch top -I 100 >/dev/full'
	has 'cannot write to standard output: No space left' out
}

run_tests
