#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Knobs, as sysctls and as module parameters.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

PARAMETERS=/sys/module/nmiwatch/parameters

# knobs_are NAME=VALUE...
knobs_are() {
	for pair; do
		for dir in $KNOBS $PARAMETERS; do
			read -r value <"$dir/${pair%%=*}"
			same "${pair%%=*}=$value" "$pair"
		done
	done
}

test_defaults_are_as_documented() {
	load
	knobs_are nmi_watchdog=1 watchdog_thresh=10 watchdog_thresh_ms=10000 hardlockup_panic=0 \
		panic_thresh_ms=0 hardlockup_all_cpu_backtrace=0 source=auto max_stack=64 shadow=0 \
		hung_thresh_ms=60000
}

test_a_knob_can_be_set_in_each_of_its_places() {
	set -- nmi_watchdog=0 watchdog_thresh=60 watchdog_thresh_ms=20 watchdog_cpumask=0 \
		hardlockup_panic=1 panic_thresh_ms=30000 hardlockup_all_cpu_backtrace=1 \
		hardlockup_sys_info=mem,blocked_tasks source=timer max_stack=127 shadow=1 \
		hung_thresh_ms=3600000
	for dir in $KNOBS $PARAMETERS; do
		load
		for setting; do
			echo "${setting#*=}" >"$dir/${setting%%=*}"
			knobs_are "$setting"
		done
		unload
	done
	load "$@"
	shift 2
	knobs_are nmi_watchdog=0 "$@"
}

test_a_bad_value_gets_einval_and_changes_nothing() {
	load
	grep -r '' $KNOBS >before
	for setting in nmi_watchdog=2 nmi_watchdog=panic watchdog_thresh=61 watchdog_thresh=-1 \
		watchdog_thresh=1x watchdog_thresh= watchdog_thresh_ms=19 watchdog_thresh_ms=60001 \
		watchdog_thresh_ms=4294967396 watchdog_cpumask=x watchdog_cpumask=1-0 \
		watchdog_cpumask=0,99999 hardlockup_panic=yes panic_thresh_ms=-5 source=pmu \
		hardlockup_all_cpu_backtrace=2 max_stack=0 max_stack=128 shadow=2 \
		hardlockup_sys_info=mem,all hung_thresh_ms=99 hung_thresh_ms=3600001 \
		hung_thresh_ms=-1; do
		for dir in $KNOBS $PARAMETERS; do
			! echo "${setting#*=}" 2>out >"$dir/${setting%%=*}" || fail "took $setting"
			has 'Invalid argument' out
		done
	done
	grep -r '' $KNOBS | cmp before
}

test_a_typo_at_load_is_named_and_the_default_used() {
	load watchdog_thresh=ten source nmi_watchdog=0,pnaic max_stack=9
	knobs_are watchdog_thresh=10 source=auto nmi_watchdog=1 max_stack=9
	read_log
	has 'ignoring watchdog_thresh=ten: it takes 0 to 60' text
	has 'ignoring source=' text
	has 'ignoring nmi_watchdog=0,pnaic' text
	same "$(cell 0 covered)" yes
}

test_a_mask_that_leaves_no_cpu_watched_is_ignored_at_load_and_named_later() {
	need_consent
	echo 'echo 1 >/sys/devices/system/cpu/cpu1/online' >>undo
	set_online 1 0
	for mask in '' 1; do
		mark_log
		load watchdog_cpumask=$mask
		logged "ignoring watchdog_cpumask=$mask: it has no CPU that is online"
		same "$(cell 0 covered)" yes
		set_knob watchdog_cpumask "$mask"
		logged "no CPU is watched: watchdog_cpumask=$mask has none"
		unload
	done
	mark_log
	set_online 1 1
	load watchdog_cpumask=1
	! logged watchdog_cpumask || fail 'a good mask is complained of'
	set_online 1 0
	logged 'no CPU is watched: watchdog_cpumask=1 has none'
}

test_seconds_read_rounded_up_and_writing_them_back_changes_nothing() {
	load watchdog_thresh_ms=1500
	knobs_are watchdog_thresh=2
	set_knob watchdog_thresh 2
	knobs_are watchdog_thresh_ms=1500
	set_knob watchdog_thresh 1
	knobs_are watchdog_thresh_ms=1000
}

test_nmi_watchdog_takes_the_kernels_words_at_load() {
	load nmi_watchdog=panic,0
	knobs_are nmi_watchdog=0 hardlockup_panic=1
	unload
	load nmi_watchdog=panic,nopanic,1
	knobs_are nmi_watchdog=1 hardlockup_panic=0
}

test_panicking_at_a_low_threshold_gets_a_warning() {
	load nmi_watchdog=0 hardlockup_panic=1
	! logged 'Raise panic_thresh_ms' || fail 'warned at 10 s'
	set_knob watchdog_thresh_ms 500
	logged '500 ms is short enough.*Raise panic_thresh_ms'
}

run_tests
