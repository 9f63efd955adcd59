#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# nmiwatch shadow, takeover and release.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

KERNEL=/proc/sys/kernel
STATE=/run/nmiwatch/takeover

# configure FILE LINE...: until the test ends.
configure() {
	file=$1
	shift
	mkdir -p "${file%/*}"
	echo "rm -f $file" >>undo
	printf '%s\n' "$@" >"$file"
}

has_detector() {
	has_cycle_nmi && [ "$(stat -c %a $KERNEL/nmi_watchdog)" = 644 ]
}

# The kernel's detector is on, if there is one.
prepare() {
	need_consent
	[ -e $KERNEL/watchdog_thresh ] || skip 'no lockup detector in the kernel'
	set_sysctl watchdog_thresh 20
	if has_detector; then
		set_sysctl nmi_watchdog 1
	else
		# Whatever this machine was booted with.
		configure /run/sysctl.d/00-nmiwatch-test.conf nmiwatch.nmi_watchdog=1
	fi
	echo 'nmiwatch release >/dev/null' >>undo
}

need_panic_sysctl() {
	[ -e $KERNEL/hardlockup_panic ] || skip 'no kernel.hardlockup_panic'
}

need_detector() {
	has_detector || skip 'the kernel has no hard-lockup detector that works'
	prepare
}

# knobs_are NAME=VALUE...
knobs_are() {
	for wanted; do
		[ "${wanted%%=*}=$(cat "$KNOBS/${wanted%%=*}")" = "$wanted" ] || return 1
	done
}

expect() {
	knobs_are "$@" || fail "wanted $*, but got: $(grep . $KNOBS/*)"
}

kernel_is() {
	[ "$(cat $KERNEL/nmi_watchdog)" = "$1" ]
}

settings() {
	grep -s . $KNOBS/* $KERNEL/*watchdog* $KERNEL/*lockup* || true
}

# stays_on PATTERN: takeover gives this reason, and leaves the kernel in charge.
stays_on() {
	exits 1 nmiwatch takeover
	has "detector stays in charge: .*$1" out
	kernel_is 1 || fail "the kernel's detector is off"
}

is_as_before() {
	[ ! -d $KNOBS ] || fail "the module is left behind: $(cat out)"
	[ ! -e $STATE ] || fail "$STATE is left behind"
	kernel_is 1 || fail "the kernel's detector is off"
}

follow() {
	nmiwatch takeover --follow >followed 2>&1 &
	follower=$!
	wait_for grep -qs 'hard-lockup detector' followed
}

test_settings_are_carried_over_once_and_release_puts_all_back() {
	need_panic_sysctl
	prepare
	set_sysctl hardlockup_panic 1
	set_sysctl hardlockup_all_cpu_backtrace 1
	set_sysctl watchdog_cpumask 0-1
	exits 0 nmiwatch shadow
	expect shadow=1 hardlockup_panic=0 watchdog_thresh=10
	settings >before

	exits 0 nmiwatch takeover --dry-run
	grep -e '->' out >foretold
	settings | diff before -
	exits 0 nmiwatch takeover
	grep -e '->' out | diff foretold -
	has '^nmiwatch.watchdog_thresh_ms: 10000 -> 20000, from kernel.watchdog_thresh$' out
	expect shadow=0 watchdog_thresh=20 panic_thresh_ms=40000 watchdog_cpumask=0-1 \
		hardlockup_panic=1 hardlockup_all_cpu_backtrace=1
	kernel_is 0
	same "$(cat $KERNEL/soft_watchdog)" 1

	exits 0 nmiwatch takeover
	lacks '->' out
	exits 0 nmiwatch release --dry-run
	expect shadow=0
	exits 0 nmiwatch release
	settings | diff before -
	exits 0 nmiwatch release
	has '^Nothing has been taken over' out
}

test_the_module_is_loaded_if_need_be_and_then_unloaded() {
	prepare
	exits 0 nmiwatch takeover --dry-run
	[ ! -d $KNOBS ]
	exits 0 nmiwatch takeover
	expect shadow=0 watchdog_thresh=20
	exits 0 nmiwatch release
	[ ! -d $KNOBS ]
}

test_a_setting_in_a_file_wins_even_if_it_is_the_default() {
	need_panic_sysctl
	prepare
	set_sysctl hardlockup_panic 1
	set_sysctl hardlockup_all_cpu_backtrace 1
	configure /etc/modprobe.d/nmiwatch-test.conf '# options nmiwatch panic_thresh_ms=0' \
		'options other panic_thresh_ms=0' "options nmiwatch max_stack=9 \\" \
		'	nmi_watchdog=nopanic'
	configure /run/sysctl.d/50-nmiwatch-test.conf '; nmiwatch.panic_thresh_ms = 0' \
		'-nmiwatch/watchdog_thresh = 10' 'nmiwatch.stall_thresh_ms=300' 'nmiwatch.typo=1'
	configure /usr/lib/sysctl.d/50-nmiwatch-test.conf nmiwatch.hardlockup_all_cpu_backtrace=0
	exits 0 nmiwatch takeover
	has 'hardlockup_panic: stays 0, as set in /etc/modprobe.d/nmiwatch-test.conf' out
	has 'ignoring nmiwatch.typo=1 in /run/sysctl.d/.*no such knob' out
	expect hardlockup_panic=0 watchdog_thresh=10 stall_thresh_ms=300 panic_thresh_ms=40000 \
		hardlockup_all_cpu_backtrace=1
}

test_files_are_read_however_they_were_saved() {
	prepare
	files=/run/sysctl.d/nmiwatch-test
	configure $files-crlf.conf "$(printf '\tnmiwatch.max_stack\t=\t9 \r')"
	configure $files-long.conf "# $(seq -s = 3000)" nmiwatch.stall_thresh_ms=300
	configure $files-bad.conf "$(printf 'nmiwatch.source=\033[2J')" nmiwatch./../kernel/panic=9 = .
	configure $files-unended.conf
	printf nmiwatch.watchdog_thresh=7 >$files-unended.conf
	configure $files.conf.bak nmiwatch.panic_thresh_ms=1
	exits 0 nmiwatch takeover
	has 'ignoring nmiwatch.source=.x1b.2J in .*-bad.conf: the module refuses' out
	same "$(grep -c ignoring out)" 1
	expect max_stack=9 stall_thresh_ms=300 watchdog_thresh=7 panic_thresh_ms=40000
}

test_a_knob_set_by_hand_wins_and_outlasts_the_release() {
	prepare
	load watchdog_thresh=7
	exits 0 nmiwatch takeover
	has 'watchdog_thresh_ms: stays 7000, as set by hand' out
	set_knob panic_thresh_ms 5000
	exits 0 nmiwatch takeover
	expect watchdog_thresh=7 panic_thresh_ms=5000
	exits 0 nmiwatch release
	expect watchdog_thresh=7 panic_thresh_ms=5000
}

test_shadow_yields_to_an_explicit_setting_and_to_a_takeover() {
	prepare
	for place in '/etc/modprobe.d/nmiwatch-test.conf:options nmiwatch shadow=0' \
		/run/sysctl.d/nmiwatch-test.conf:nmiwatch.shadow=0; do
		configure "${place%:*}" "${place#*:}"
		exits 0 nmiwatch shadow
		expect shadow=0
		rm "${place%:*}"
		unload
	done
	exits 0 nmiwatch takeover
	exits 0 nmiwatch shadow
	expect shadow=0
}

test_a_module_that_record_loaded_is_turned_on() {
	need_detector
	exits 0 nmiwatch record -d 0.01
	exits 0 nmiwatch takeover
	expect nmi_watchdog=1
	exits 0 nmiwatch release
	expect nmi_watchdog=0
	exits 0 nmiwatch shadow
	expect nmi_watchdog=1 shadow=1
}

test_the_kernels_counter_is_freed_and_given_back() {
	need_programs perf
	need_detector
	exits 0 nmiwatch shadow
	free=$(free_counters)
	exits 0 nmiwatch takeover
	same "$(free_counters)" $((free + 1))
	exits 0 nmiwatch release
	wait_for settled
	same "$(free_counters) $(cell 1 source)" "$free cycles"
}

test_the_last_counter_changes_hands_both_ways() {
	need_programs perf
	need_detector
	free=$(free_counters)
	perf stat -C 1 -I 50 -o counts -e "$(yes cycles:D | head -n "$free" | paste -s -d ,)" &
	wait_for grep -qs cycles counts
	exits 0 nmiwatch shadow
	has '^1 +timer .*every PMU counter is taken' $STATUS
	exits 0 nmiwatch takeover
	kernel_is 0
	wait_for cell_is 1 source cycles
	exits 0 nmiwatch release
	expect source=auto
	kill $!
	wait
	wait_for unload
	same "$(free_counters)" "$free"
}

test_the_kernel_stays_in_charge_of_cpus_that_would_be_worse_off() {
	need_detector
	set_sysctl hardlockup_panic 1
	load shadow=1 watchdog_cpumask=0
	stays_on 'cpu 1: it is not in nmiwatch.watchdog_cpumask'
	expect shadow=1 hardlockup_panic=0
	exits 1 nmiwatch takeover --dry-run
	set_knob watchdog_cpumask 0-N
	set_knob nmi_watchdog 0
	stays_on 'nmi_watchdog is 0'
	set_knob nmi_watchdog 1
	exits 0 nmiwatch takeover
	kernel_is 0
	set_knob shadow 1
	stays_on 'nmiwatch.shadow is set'
}

test_the_kernel_stays_in_charge_where_masked_code_is_unseen() {
	! is_x86 || skip 'the timer has NMIs here'
	need_detector
	load source=timer
	stays_on 'no NMI reaches it'
}

test_the_kernel_stays_in_charge_if_a_panic_could_not_be_excused() {
	[ -e /sys/kernel/debug/kprobes/enabled ] || skip 'no kprobes to disarm'
	need_detector
	exits 0 nmiwatch shadow
	echo 'echo 1 >/sys/kernel/debug/kprobes/enabled' >>undo
	echo 0 >/sys/kernel/debug/kprobes/enabled
	exits 0 nmiwatch status
	has 'touch_nmi_watchdog\(\) are unseen' out
	exits 0 nmiwatch takeover
	set_sysctl hardlockup_panic 1
	stays_on 'cannot see touch_nmi_watchdog'
	expect shadow=1 hardlockup_panic=0
}

test_the_kernel_stays_in_charge_unless_a_stall_is_really_seen() {
	need_detector
	exits 0 nmiwatch shadow
	# The status is as good as ever, and the selftest gets no answer.
	echo 'umount /proc/nmiwatch/selftest' >>undo
	mount -o bind /dev/null /proc/nmiwatch/selftest
	stays_on 'cpu 0 fails the selftest'
	expect shadow=1
}

test_a_stuck_cpu_hangs_neither_takeover_nor_release() {
	need_injector
	need_detector
	load watchdog_thresh=1 shadow=1
	inject 1 spin 0 &
	wait_for cell_is 1 state stalled
	stays_on 'a CPU is stuck'
	release
	wait_for nmiwatch takeover >out
	inject 1 spin 0 &
	wait_for cell_is 1 state stalled
	exits 1 nmiwatch release
	has 'Nothing is released: cpu 1 is stuck' out
	expect shadow=0
	release
	exits 0 nmiwatch release
	kernel_is 1
}

test_follow_carries_later_changes_until_the_release() {
	need_panic_sysctl
	prepare
	set_sysctl hardlockup_panic 1
	exits 0 nmiwatch shadow
	follow
	expect hardlockup_panic=1
	set_sysctl hardlockup_panic 0
	set_sysctl hardlockup_all_cpu_backtrace 1
	set_sysctl watchdog_thresh 30
	set_sysctl watchdog_cpumask 0-1
	wait_for knobs_are hardlockup_panic=0 hardlockup_all_cpu_backtrace=1 watchdog_thresh=30 \
		panic_thresh_ms=60000 watchdog_cpumask=0-1
	# It visits each CPU for a selftest, and then goes back to its own.
	wait_for grep -q '^Cpus_allowed_list:.0$' "/proc/$follower/status"
	exits 0 nmiwatch release
	wait $follower
	expect shadow=1 watchdog_thresh=10
	same "$(grep -c 'hardlockup_panic: 1 -> 0' followed)" 1
}

test_follow_hands_back_while_cover_is_lost_and_when_the_module_goes() {
	need_detector
	exits 0 nmiwatch shadow
	follow
	kernel_is 0
	set_knob nmi_watchdog 0
	wait_for kernel_is 1
	expect shadow=1
	set_knob nmi_watchdog 1
	wait_for knobs_are shadow=0
	kernel_is 0
	wait_for unload
	exits 2 wait $follower
	kernel_is 1
}

test_follow_obeys_files_that_are_added_changed_and_removed() {
	need_panic_sysctl
	prepare
	sysctls=/run/sysctl.d/nmiwatch-test.conf
	options=/etc/modprobe.d/nmiwatch-test.conf
	set_sysctl hardlockup_panic 0
	exits 0 nmiwatch shadow
	follow
	configure $sysctls nmiwatch.hardlockup_panic=0
	set_sysctl hardlockup_panic 1
	set_sysctl hardlockup_all_cpu_backtrace 1
	wait_for knobs_are hardlockup_all_cpu_backtrace=1

	# Nobody applies these but the follower.
	configure $options 'options nmiwatch watchdog_thresh=15 hardlockup_all_cpu_backtrace=0' \
		'options nmiwatch panic_thresh_ms=50000 watchdog_cpumask='
	wait_for grep -q "watchdog_cpumask: stays 0-.*$options" followed
	wait_for knobs_are watchdog_thresh=15 hardlockup_all_cpu_backtrace=0 panic_thresh_ms=50000
	lacks 'hardlockup_panic: 0 -> 1' followed
	sed -i s/=15/=16/ $options
	wait_for knobs_are watchdog_thresh=16

	set_knob panic_thresh_ms 45000
	rm $sysctls $options
	wait_for knobs_are hardlockup_panic=1 hardlockup_all_cpu_backtrace=1 watchdog_thresh=20
	expect panic_thresh_ms=45000
	configure /etc/sysctl.d/nmiwatch-typo.conf nmiwatch.hardlockup_panic=no
	wait_for knobs_are hardlockup_panic=0
	configure $sysctls nmiwatch.shadow=1
	wait_for knobs_are shadow=1
	kill $follower
	wait $follower

	configure $sysctls nmiwatch.watchdog_thresh=20
	exits 0 nmiwatch release
	expect watchdog_thresh=20 hardlockup_all_cpu_backtrace=0
}

test_a_file_that_nobody_has_applied_wins_but_not_over_a_later_hand() {
	prepare
	load panic_thresh_ms=45000
	configure /run/sysctl.d/nmiwatch-test.conf nmiwatch.watchdog_thresh=15 \
		nmiwatch.panic_thresh_ms=50000
	exits 0 nmiwatch takeover --dry-run
	has 'watchdog_thresh_ms: 10000 -> 15000, as set in /run' out
	expect watchdog_thresh=10
	exits 0 nmiwatch takeover
	expect watchdog_thresh=15 panic_thresh_ms=45000
}

test_nobody_is_said_to_be_in_charge_who_is_not() {
	prepare
	! has_detector || set_sysctl nmi_watchdog 0
	sysctls=/run/sysctl.d/nmiwatch-test.conf
	configure $sysctls nmiwatch.nmi_watchdog=1
	exits 0 nmiwatch takeover --dry-run
	has 'not running. nmiwatch would be in charge' out
	for setting in 0:shadow=1 1:nmi_watchdog=0 1:watchdog_thresh=0 1:watchdog_cpumask=0 \
		1:watchdog_cpumask=; do
		configure $sysctls nmiwatch.nmi_watchdog=1 "nmiwatch.${setting#*:}"
		exits "${setting%:*}" nmiwatch takeover --dry-run
		lacks 'in charge' out
	done
	configure $sysctls nmiwatch.nmi_watchdog=1
	set_sysctl watchdog_cpumask ''
	exits 0 nmiwatch takeover
	has 'nmiwatch is off too' out
}

test_a_detector_that_cannot_come_back_is_not_said_to_be_in_charge() {
	need_injector
	need_detector
	load watchdog_thresh=1
	exits 0 nmiwatch takeover
	set_knob shadow 1
	inject 1 spin 0 &
	wait_for cell_is 1 state stalled
	exits 1 nmiwatch takeover
	has 'detector is off, and cannot be turned on while a CPU is stuck' out
	lacks 'in charge' out
	release
	set_sysctl watchdog 0
	exits 1 nmiwatch takeover
	has 'does not run until kernel.watchdog is 1' out
	lacks 'in charge' out
}

test_a_takeover_that_gives_up_unloads_the_module_that_it_loaded() {
	need_detector
	configure /etc/modprobe.d/nmiwatch-test.conf 'options nmiwatch watchdog_cpumask=0'
	exits 1 nmiwatch takeover --dry-run
	has 'would be left in charge: cpu 1' out
	stays_on 'cpu 1: it is not in'
	is_as_before
	follow
	kill $follower
	wait $follower
	is_as_before

	# An error: the switch cannot be written.
	rm /etc/modprobe.d/nmiwatch-test.conf
	echo "umount $KERNEL/nmi_watchdog" >>undo
	mount -o bind $KERNEL/nmi_watchdog $KERNEL/nmi_watchdog
	mount -o remount,bind,ro $KERNEL/nmi_watchdog
	exits 2 nmiwatch takeover
	has 'cannot set kernel.nmi_watchdog' out
	is_as_before
}

test_release_cleans_up_after_a_takeover_that_is_killed_at_any_step() {
	need_detector
	set_sysctl hardlockup_panic 1
	step=1
	while "$here/kill_at" $step nmiwatch takeover >out; do
		exits 0 nmiwatch release
		is_as_before
		step=$((step + 1))
	done
	at_least $step 13 'the number of steps'
}

test_takeover_picks_up_after_a_takeover_or_a_release_that_was_killed() {
	need_detector
	# Before the load: the module is then somebody else's.
	for loader in load 'nmiwatch shadow'; do
		"$here/kill_at" 1 nmiwatch takeover >out
		$loader >out
		exits 0 nmiwatch release
		[ -d $KNOBS ] || fail "release has unloaded the module of '$loader'"
		wait_for unload
	done
	"$here/kill_at" 2 nmiwatch takeover >out
	# Around the writes of source=timer and of kernel.nmi_watchdog.
	for step in 1 2 3 4 5 6; do
		exits 0 nmiwatch takeover
		expect source=auto shadow=0
		kernel_is 0
		"$here/kill_at" $step nmiwatch release >out
	done
	exits 0 nmiwatch release
	is_as_before
}

test_a_state_file_of_the_first_format_is_released() {
	need_detector
	load watchdog_thresh=20 panic_thresh_ms=5000
	set_sysctl nmi_watchdog 0
	configure $STATE "{ \"instance\": $(stat -c %i /sys/module/nmiwatch)," \
		'"loaded": false, "replaced": true, "knobs": {' \
		'"panic_thresh_ms": { "before": null, "after": null, "kept": true },' \
		'"watchdog_thresh_ms": { "before": "10000", "after": "20000", "kept": false } } }'
	configure /run/sysctl.d/nmiwatch-test.conf nmiwatch.panic_thresh_ms=7000
	exits 0 nmiwatch takeover
	exits 0 nmiwatch release
	expect watchdog_thresh=10 panic_thresh_ms=5000
	kernel_is 1
}

test_a_threshold_of_zero_turns_ours_off_until_there_is_one() {
	need_detector
	set_sysctl watchdog_thresh 0
	follow
	has 'nmiwatch is off too' followed
	expect watchdog_thresh=0
	set_sysctl watchdog_thresh 20
	wait_for kernel_is 0
	wait_for knobs_are watchdog_thresh=20 shadow=0
	set_sysctl watchdog_thresh 0
	wait_for knobs_are watchdog_thresh=0
}

test_release_needs_neither_the_follower_nor_the_same_module() {
	need_detector
	follow
	kill -KILL $follower
	wait_for unload
	load watchdog_thresh=20
	exits 0 nmiwatch release
	kernel_is 1
	expect watchdog_thresh=20
}

test_a_restart_shows_no_incident_twice() {
	need_injector
	load watchdog_thresh_ms=100
	for round in 1 2; do
		inject 1 spin 0 &
		wait_for cell_is 1 lockups "$round"
		release
		nmiwatch incidents --follow --json --seen seen >>journal &
		wait_for sh -c "[ \$(grep -c 'lockup.*\"ended\":true' journal) -ge $round ]"
		kill $!
		wait $!
	done
	same "$(grep -c 'lockup.*"ended":true' journal)" 2
	same "$(grep '"ended":true' journal | cut -d , -f 1 | sort | uniq -d)" ''
	exits 2 nmiwatch incidents --follow --seen journal
	has 'would overwrite' out
}

test_mistakes_are_named() {
	need_consent
	exits 2 nmiwatch takeover --dry-run --follow
	exits 2 nmiwatch release now
	for command in takeover release shadow; do
		exits 2 su nobody -s /bin/sh -c "$(command -v nmiwatch) $command"
		has 'takes root' out
	done
	configure /run/nmiwatch/takeover '{ "replaced": tr'
	exits 2 nmiwatch release
	has '/run/nmiwatch/takeover is damaged' out
	[ ! -d $KNOBS ]
}

run_tests
