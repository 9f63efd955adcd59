#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The counts of incidents and verdicts, in /proc/nmiwatch/causes and in the status.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

CAUSES=/proc/nmiwatch/causes
INCIDENTS=/proc/nmiwatch/incidents

all_have_ended() {
	! grep -q ' ended=0 ' $INCIDENTS
}

# suffer KIND BUG [ARG]: on CPU 1, until it is in the log.
suffer() {
	start 1 "$2" "${3-}"
	wait_for grep -q "kind=$1 cpu=1 .* ended=0 " $INCIDENTS
	release
	wait_for all_have_ended
}

# Leaves what one who is not root gets in "metrics". A busy host can make the status 1.
scrape() {
	"$here/as_nobody" plain nmiwatch status --prometheus >metrics || [ $? = 1 ]
}

# total PATTERN: the sum of the series that match.
total() {
	grep -E "^nmiwatch_$1" metrics | awk '{ sum += $2 } END { print sum + 0 }'
}

# counts_agree KIND: a busy host adds incidents of its own, but to both.
counts_agree() {
	scrape
	[ "$(total "incidents_total.kind=\"$1\"")" = "$(grep -c " kind=$1 " $INCIDENTS)" ]
}

test_hogs_and_verdicts_are_counted_for_anyone_and_outlive_the_culprits_module() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=$LOW_MS stall_thresh_ms=0
	scrape
	has '^nmiwatch_incidents_total\{kind="hog"\} 0$' metrics
	suffer hog hog
	suffer hog hog
	suffer lockup spin
	suffer lockup lock_twice
	wait_for rmmod nmiwatch_inject
	wait_for counts_agree hog
	at_least "$(total 'verdicts_total.kind="hog",.*culprit="inject_hold"')" 2
	same "$(total 'verdicts_total.kind="lockup",.*culprit="inject_spin"')" 1
	same "$(total 'verdicts_total.kind="lockup"')" "$(total lockups_total)"
	"$here/as_nobody" plain cat $CAUSES >causes
	lacks '[0-9a-f]{12}' causes
	nmiwatch status --json | tr -d ' \n' >json
	has '"incidents":\{"storm":[0-9]+,"hog":[1-9]' json
	has '\{"kind":"lockup","confidence":"[a-z]+","culprit":"inject_spin","count":1\}' json
}

test_a_hung_task_is_counted_once_with_its_culprit() {
	need_injector
	load hung_thresh_ms=0
	scrape
	has '^nmiwatch_incidents_total\{kind="hung"\} 0$' metrics
	has '^nmiwatch_hung_threshold_seconds 0$' metrics
	start 1 mutex_poll
	start 0 mutex_wait
	echo 300 >$KNOBS/hung_thresh_ms
	wait_for grep -q " kind=hung pid=$! " $INCIDENTS
	release
	wait_for all_have_ended
	wait_for counts_agree hung
	has '^nmiwatch_hung_threshold_seconds 0.3$' metrics
	same "$(total 'verdicts_total.kind="hung",.*culprit="inject_mutex_poll"')" 1
}

test_a_storm_counts_once() {
	need_nmi
	need_injector
	load watchdog_thresh=2 stall_thresh_ms=100
	suffer storm ipi_storm
	wait_for counts_agree storm
}

test_a_silence_counts_once() {
	! is_x86 || skip 'here an NMI reaches every CPU'
	need_injector
	load source=timer watchdog_thresh_ms=400
	start 1 spin
	await 'cpu 1 not responding'
	scrape
	at_least "$(total 'incidents_total.kind="silence"')" 1
	release
	wait_for counts_agree silence
}

test_culprits_after_the_sixteenth_are_other_and_the_first_keeps_its_name() {
	need_nmi
	need_injector
	load watchdog_thresh_ms=$LOW_MS stall_thresh_ms=0
	for nr in $(seq 0 17) 0; do
		suffer lockup one_of_many "$nr"
	done
	scrape
	same "$(grep -o 'culprit="[^"]\+"' metrics | grep -v '"other"' | sort -u | wc -l)" 16
	at_least "$(total 'verdicts_total.*culprit="other"')" 2
	same "$(total 'verdicts_total.kind="lockup",.*culprit="inject_culprit_0"')" 2
	same "$(total 'verdicts_total.kind="lockup"')" "$(total lockups_total)"
}

run_tests
