#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Whether nmiwatch record gives each kind of work its true share of the time.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

# share_is PART WHOLE PERMILLE [RUN]: within four standard errors, and 5 points for a host's
# pauses. RUN samples count as one independent one.
share_is() {
	awk -v part="$(samples p.folded "$1")" -v whole="$(samples p.folded "$2")" -v true="$3" \
		-v name="$1" -v run="${4:-1}" 'BEGIN {
		true /= 1000
		error = part / whole - true
		beyond = (error < 0 ? -error : error) - 0.05
		printf "%s: %.1f%% of %d samples, and %.1f%% by rights\n", name, 100 * part / whole,
			whole, 100 * true
		variance = true * (1 - true) * run / whole
		exit whole < 100 || beyond > 0 && beyond * beyond > 16 * variance }'
}

test_user_kernel_and_masked_time_get_the_shares_that_the_clock_gives() {
	need_nmi
	need_injector
	exits 0 nmiwatch record -C 1 -o p.folded -- taskset -c 1 "$BUSY" shares 2000
	# shellcheck disable=SC2046
	set -- $(sed -n 's/^shares //p' out)
	share_is ';share_user' ';share_' "$1"
	share_is ';share_kernel' ';share_' "$2"
	share_is ';share_masked' ';share_' "$3"
	found ';share_masked;write;.*;inject_spin_\[k\] '
}

test_irqs_off_keeps_only_masked_samples() {
	need_nmi
	need_injector
	exits 0 nmiwatch record --irqs-off -C 1 -o p.folded -- taskset -c 1 "$BUSY" shares 400
	found ';inject_spin_\[k\] '
	lacks '(share_user|inject_toil_\[k\]) [0-9]' p.folded
	has ' [1-9][0-9]+ left out; [1-9]?[0-9]\.[0-9]% with interrupts off' out
}

test_neither_a_sleep_nor_a_cycle_of_one_period_skews_the_shares() {
	need_consent
	exits 0 nmiwatch record -F 409 -C 1 -o p.folded -- taskset -c 1 sh -ec "
		$BUSY after-sleep 1500; $BUSY in-step 1500"
	share_is ';run_after_sleep;first' ';run_after_sleep;(first|second)' "$(sed -n 's/^first //p' out)"
	# Jitter takes a few samples to get to another part of the cycle.
	share_is ';run_in_step;first' ';run_in_step;(first|second)' 333 4
}

test_softirq_work_on_an_idle_cpu_is_shown_as_work() {
	! is_preempt_rt || skip 'here softirqs run in threads'
	need_injector
	exits 0 nmiwatch record -C 1 -o p.folded -- sh -c "echo softirqs 2000 1 >$INJECT"
	burst='^swapper/1;.*;inject_softirq_burst_\[k\]'
	found "$burst"
	# How much of the time the bursts take is up to the host, but all of it is softirq time.
	least=$((1000 * $(samples p.folded "$burst") / $(samples p.folded .) / 2))
	at_least "$(sed -n 's/^Time in .*softirq \([0-9]*\)[.]\([0-9]\)%.*/\1\2/p' out)" \
		$((least + 1)) "softirqs' share in thousandths"
}

test_sampling_goes_on_or_names_the_gap_when_perfs_rate_limit_is_lowered() {
	need_cycle_nmi
	need_consent
	# The limit cannot be written while perf's own throttling is turned off.
	set_sysctl perf_cpu_time_max_percent 99
	load nmi_watchdog=0
	nmiwatch record -C 1 -o p.folded >out 2>&1 &
	wait_for grep -q 'recording until' out
	set_sysctl perf_event_max_sample_rate 1000
	echo at_1000 | taskset -c 1 "$BUSY" named 300
	set_sysctl perf_event_max_sample_rate 100
	echo throttled | taskset -c 1 "$BUSY" named 50
	wait_for cell_is 1 source timer
	echo at_100 | taskset -c 1 "$BUSY" named 300
	kill $!
	wait $!
	found '^at_1000;.*;leaf'
	found '^at_100;.*;leaf'
	has 'source cycles and timer' out
	is_x86 || has 'Masked code is unseen in [1-9]' out
}

run_tests
