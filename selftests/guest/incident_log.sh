#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the incident log keeps once it is full.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

INCIDENTS=/proc/nmiwatch/incidents

# suffer BUG KIND: on CPU 1, until it is in the log.
suffer() {
	start 1 "$1"
	wait_for grep -q "kind=$2 cpu=1 .* ended=0 " $INCIDENTS
	release
	wait_for all_have_ended
}

all_have_ended() {
	! grep -q ' ended=0 ' $INCIDENTS
}

# first_id KIND CULPRIT
first_id() {
	sed -n "s/^incident id=\([0-9]*\) kind=$1 .* culprit=$2 .*/\1/p" $INCIDENTS | sort -n | head -n 1
}

test_the_first_of_a_cause_outlasts_any_number_of_hogs_and_a_new_cause_gets_in() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=100 stall_thresh_ms=0
	suffer spin lockup
	suffer hog hog
	firsts="$(first_id lockup inject_spin) $(first_id hog inject_hold)"
	same "$(echo "$firsts" | wc -w)" 2
	until grep -qE '^dropped lockups=([3-9]|[0-9]{2})' $INCIDENTS; do
		suffer hog hog
	done
	suffer work lockup
	same "$(first_id lockup inject_spin) $(first_id hog inject_hold)" "$firsts"
	has 'kind=lockup .* culprit=inject_work_item ' $INCIDENTS
}

run_tests
