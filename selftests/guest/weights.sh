#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Whether a profile's time is the clock's, across idle, sources and changes of speed.
# shellcheck source=selftests/guest/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/guest/record_lib.sh
. "$here/record_lib.sh"

prepare_to_weigh() {
	need_steady_time
	is_x86 || skip 'under --icount this counter is late'
	need_injector
	load nmi_watchdog=0 "$@"
}

# weighs MS PATTERN CPUS [PERCENT]: the stacks that match stand for this long, within 5% or that.
weighs() {
	near "$(awk -v part="$(samples p.folded "$2")" -v all="$(samples p.folded .)" -v cpus="$3" \
		-v ms="$(($(cat ended) - $(cat begun)))0" 'BEGIN { printf "%d", part / all * cpus * ms }')" \
		"$1" "${4:-5}" "the time in '$2'"
}

# profile CPUS SCRIPT: leaves the times of its start and its end, in hundredths of a second.
profile() {
	exits 0 nmiwatch record -C "$1" -F "${rate:-997}" -o p.folded -- sh -ec "
		now() { read -r now _ </proc/uptime; echo \"\${now%.*}\${now#*.}\"; }
		now >begun; $2; wait; now >ended"
	# The timer source takes its first sample before a buddy has begun.
	lacks 'unseen in [0-9]{2}' out
}

bursts_weigh_as_much_as_steady_work() {
	# CPU 0 has the recorder's own work.
	need_consent 3
	# With so many samples, 5% is four standard errors for the bursts.
	profile 1,2 "taskset -c 2 $BUSY steady 2400 & taskset -c 1 $BUSY bursts 2400"
	weighs 2400 ';run_steady;spin_for' 2
	weighs 2400 ';run_bursts;spin_for' 2
}

test_bursts_between_idle_times_weigh_as_much_as_steady_work() {
	need_cycle_nmi
	prepare_to_weigh source=cycles
	bursts_weigh_as_much_as_steady_work
}

test_bursts_weigh_their_time_on_cpus_of_different_speeds() {
	need_speeds
	prepare_to_weigh source=cycles
	set_speed 4000 4
	set_speed 800 2
	bursts_weigh_as_much_as_steady_work
}

test_work_weighs_the_same_before_and_after_a_change_of_speed() {
	need_speeds
	prepare_to_weigh
	set_speed 4000
	ln -s "$BUSY" fast
	ln -s "$BUSY" slow
	for work in steady bursts; do
		profile 1 "for _ in 1 2; do
			echo $((2 << 32 | 4000)) >$SPEED; taskset -c 1 ./fast $work 500
			echo $((2 << 32 | 800)) >$SPEED; taskset -c 1 ./slow $work 500
		done"
		weighs 1000 '^fast;.*;spin_for' 1
		weighs 1000 '^slow;.*;spin_for' 1
	done
}

# idle_ticks: of CPUs 0 and 1, as the kernel counts them.
idle_ticks() {
	echo "awk '/^cpu[01] / { sum += \$5 + \$6 } END { print sum }' /proc/stat"
}

test_idle_time_has_its_true_share_under_any_source() {
	prepare_to_weigh
	for source in timer $(has_cycle_nmi && echo cycles auto); do
		set_knob source "$source"
		profile 0,1 "$(idle_ticks) >before
			taskset -c 0 sh -c '$BUSY steady 400; sleep 0.6; $BUSY steady 400' &
			taskset -c 1 $BUSY bursts 500; wait
			$(idle_ticks) >after"
		true=$((500 * ($(cat after) - $(cat before)) / ($(cat ended) - $(cat begun))))
		between "$(sed -n 's/^Time in .*idle \([0-9]*\)[.]\([0-9]\)%.*/\1\2/p' out)" \
			$((true - 30)) $((true + 30)) "idle's share with $source (by rights $true)"
	done
}

test_idle_time_keeps_its_share_in_a_profile_that_is_slower_than_the_watchdog() {
	prepare_to_weigh nmi_watchdog=1 watchdog_thresh_ms=100
	rate=250
	profile 1 "taskset -c 1 $BUSY bursts 5000"
	# A clock that takes a system call is an eighth of the work, and hides its caller.
	# With so few samples, 10% is four standard errors.
	weighs 5000 ';spin_for|;clock_gettime' 1 10
}

test_user_kernel_and_masked_time_are_each_within_5_percent() {
	prepare_to_weigh
	profile 1 "taskset -c 1 $BUSY shares 2000"
	weighs 1000 ';share_user' 1
	weighs 600 ';share_kernel' 1
	weighs 400 ';share_masked' 1
}

test_the_time_in_short_masked_sections_gets_its_share() {
	prepare_to_weigh
	for us in 5000 200; do
		profile 1 "taskset -c 1 sh -c 'echo sections 1500 $us >$INJECT'"
		read_log
		weighs "$(sed -n 's/.*sections had interrupts off for \([0-9]*\) ms/\1/p' text | tail -n 1)" \
			';inject_masked_section' 1
	done
}

# contended FIELD: the sum over both CPUs, of a number in the injector's line.
contended() {
	awk -v field="$1" '/ contend waited / { ms += $field } END { print ms }' text
}

# Each is the other's buddy, and tends to unmask just when that has the lock.
test_cpus_that_contend_for_a_lock_with_interrupts_off_get_their_shares() {
	prepare_to_weigh source=timer
	grep -qw hypervisor /proc/cpuinfo || skip 'only a VM has a dead-man timer'
	profile 0,1 "for cpu in 0 1; do taskset -c \$cpu sh -c 'echo contend 3000 1000 >$INJECT' & done"
	read_log
	# With so many samples, 8% is four standard errors.
	weighs "$(contended 11)" ';inject_contended' 2 8
	weighs "$(contended 5)" ';inject_contended.*spin_lock' 2 45
}

test_the_weights_themselves_add_up_to_the_time() {
	prepare_to_weigh
	tracing=/sys/kernel/tracing
	echo "echo >$tracing/set_event; echo >$tracing/trace" >>undo
	echo nmiwatch:sample >$tracing/set_event
	wait_for settled
	inject 1 toil 500
	echo >$tracing/set_event
	near "$(grep inject_toil $tracing/trace | grep -o 'weight_ns=[0-9]*' | cut -d = -f 2 |
		awk '{ ns += $1 } END { printf "%d", ns / 1000000 }')" 500 2 'their sum'
}

# shares_agree FILE FILE: of "NAME SAMPLES" lines. Close neighbours swap ranks by chance, so what
# has 4% in either must have the same share in the other, within four standard errors and 2 points.
shares_agree() {
	awk '{ side = FILENAME == ARGV[2]; count[side, $1] += $2; all[side] += $2; names[$1] }
	END {
		for (name in names) {
			a = count[0, name] / all[0]
			b = count[1, name] / all[1]
			if (a < 0.04 && b < 0.04)
				continue
			compared++
			printf "%s: %.1f%% of %d, and %.1f%% of %d\n", name, 100 * a, all[0], 100 * b,
				all[1]
			beyond = (a < b ? b - a : a - b) - 0.02
			variance = a * (1 - a) / all[0] + b * (1 - b) / all[1]
			wrong += beyond > 0 && beyond * beyond > 16 * variance
		}
		exit wrong || !compared || all[0] < 100 || all[1] < 100
	}' "$1" "$2"
}

test_it_ranks_kernel_functions_as_perf_does() {
	need_cycle_nmi
	need_programs perf stress-ng
	prepare_to_weigh
	# Not cycles:k, for an overflow in user code can skid into the kernel's entry.
	exits 0 perf record -q -C 1 -c 2003000 -e cycles -o perf.data -- nmiwatch record -C 1 \
		-o p.folded -- taskset -c 1 stress-ng -q --getrandom 1 --zero 1 -t 2
	sed -n 's/^stress-ng.*;\([^;]*\)_\[k\] \([0-9]*\)$/\1 \2/p' p.folded >ours
	perf script -i perf.data -F comm,ip,sym |
		awk '$1 ~ /^stress-ng/ && length($2) == 16 { print $3, 1 }' >theirs
	shares_agree ours theirs
}

run_tests
