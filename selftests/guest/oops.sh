#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Lockups after an oops. It turns lockdep off, so this file runs last.
# shellcheck source=selftests/guest/report_lib.sh
. "$(dirname "$0")/report_lib.sh"

test_a_dead_holder_is_cited_and_no_bystander_is_blamed() {
	[ "$(cat /proc/sys/kernel/panic_on_oops)" = 0 ] || skip 'an oops would panic'
	prepare 4
	# An oops raises the console's level.
	set_sysctl printk 2
	start 2 hold 1
	provoke dead_holder
	dmesg -n 2
	tolerate 'BUG: kernel NULL pointer|Oops|WARNING: .*(do_exit|exit[.]c|still held|still has)'
	mark_log
	report 1 2
	has "^nmiwatch: likely cause: $guilty $OURS on cpu 3, which oopsed" text
	has "^nmiwatch: likely holder: dead, cpu 3, pid [0-9]+ \(inject\) oopsed in inject_oops" text
	lacks 'holder: cpu|holds the lock' text
}

run_tests
