# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of what a report says.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

OURS='\[nmiwatch_inject\]'

# prepare CPUS: the threshold is out of reach until "report", however slowly the bug is set up.
prepare() {
	need_nmi
	need_injector "$1"
	load watchdog_thresh=60
}

ended() {
	! grep -q ' ended=0 ' /proc/nmiwatch/incidents && ! grep -q ' stalled ' $STATUS
}

# report CPU...: once these have had a few pulses, get the report, and end the bug.
report() {
	for cpu; do
		pulses_grow_by 8 "$cpu"
	done
	echo 300 >$KNOBS/watchdog_thresh_ms
	for cpu; do
		wait_for grep -qE "kind=(lockup|hog) cpu=$cpu " /proc/nmiwatch/incidents
	done
	# On a slow machine, the rush that follows would get reports of its own.
	echo 0 >$KNOBS/stall_thresh_ms
	echo 15 >$KNOBS/watchdog_thresh
	release
	wait_for ended
	read_log
}

# blames CPU WORDS
blames() {
	grep -E '^nmiwatch: (likely|cause not found|possible holder)' text >verdicts || true
	has "^nmiwatch: likely cause: $guilty $OURS on cpu $1, $2" verdicts
	# A hog's report can come before the lockup's.
	grep -e 'likely cause' -e 'cause not found' text | grep -v " $guilty .* on cpu $1," >others ||
		true
	is_empty others
}
