# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# A test file defines test_* functions and calls run_tests. Each runs in a subshell,
# on CPU 0, in an empty directory, with the module unloaded, and stops at its
# first failing command. CPU 1 is the one that gets stuck.

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck disable=SC1091
. "$here/../kselftest/ktap_helpers.sh"
# shellcheck source=selftests/inject/bugs.sh
. "$here/bugs.sh"
# shellcheck source=selftests/vm/lib/checks.sh
. "$here/checks.sh"
# shellcheck source=selftests/vm/lib/choice.sh
. "$here/choice.sh"
# shellcheck source=selftests/vm/lib/timing.sh
. "$here/timing.sh"

KNOBS=/proc/sys/nmiwatch
STATUS=/proc/nmiwatch/status
SPEED=/sys/module/nmiwatch_inject/parameters/speed
PATIENCE=${NMIWATCH_TEST_PATIENCE:-60}
CPUS=$(grep -c ^processor /proc/cpuinfo)
# shellcheck disable=SC2034
HEADLINE='NMI watchdog: Watchdog detected hard LOCKUP on cpu'

skip() {
	echo "$*"
	exit "$KSFT_SKIP"
}

# What the machine has. None of these asks the module, or a bug would become a skip.

is_x86() {
	[ "$(uname -m)" = x86_64 ]
}

is_preempt_rt() {
	uname -v | grep -qw PREEMPT_RT
}

has_cycle_nmi() {
	if is_x86; then
		[ -d /sys/bus/event_source/devices/cpu ] ||
			[ -d /sys/bus/event_source/devices/cpu_core ]
	else
		grep -q irqchip.gicv3_pseudo_nmi=1 /proc/cmdline
	fi
}

has_nmi() {
	is_x86 || has_cycle_nmi
}

need_cycle_nmi() {
	has_cycle_nmi || skip 'no cycle counter whose overflow is an NMI'
}

is_amd() {
	grep -qE '^vendor_id.*(AuthenticAMD|HygonGenuine)' /proc/cpuinfo
}

# best_source CPU: what source=auto should give it, with two CPUs or more online.
best_source() {
	if has_cycle_nmi && ! { [ "$1" = 0 ] && is_amd; }; then echo cycles; else echo timer; fi
}

# The raw event for cycles.
raw_cycles() {
	if ! is_x86; then echo r11; elif is_amd; then echo r76; else echo r3c; fi
}

need_nmi() {
	has_nmi || skip 'no NMI'
}

need_kprobes() {
	[ -d /sys/kernel/debug/kprobes ] || skip 'no kprobes'
}

need_direct_printing() {
	! is_preempt_rt || skip 'here only a thread writes to consoles'
}

# need_test_lockup [CPUS]
# shellcheck disable=SC2120
need_test_lockup() {
	need_consent "${1:-2}"
	modinfo test_lockup | grep -q . || skip 'no test_lockup module'
}

# Upper bounds on time hold only where no host can take the CPU away.
need_steady_time() {
	[ "${NMIWATCH_TEST_STEADY-}" = 1 ] || skip 'measures time: set NMIWATCH_TEST_STEADY=1'
}

need_programs() {
	for program; do
		command -v "$program" >/dev/null || skip "no $program"
	done
}

# need_consent CPUS: for a test that stalls CPUs, takes them offline or changes the kernel's knobs.
need_consent() {
	[ "${NMIWATCH_TEST_STALLS-}" = 1 ] || skip 'disturbs the machine: set NMIWATCH_TEST_STALLS=1'
	for cpu in $(seq "$CPUS" $((${1:-2} - 1))); do
		[ -e "/sys/devices/system/cpu/cpu$cpu/online" ] || break
		echo "echo 0 >/sys/devices/system/cpu/cpu$cpu/online" >>"$scratch/undo"
		set_online "$cpu" 1
		CPUS=$((cpu + 1))
	done
	[ "$CPUS" -ge "${1:-2}" ] || skip "needs ${1:-2} CPUs"
}

# need_injector [CPUS]
# shellcheck disable=SC2120
need_injector() {
	need_consent "${1:-2}"
	[ -e $INJECT ] || modprobe nmiwatch_inject || fail 'nmiwatch_inject is not installed'
}

# set_speed MHZ [MASK]: of the emulated counters of these CPUs, or of all, until the test ends.
set_speed() {
	echo "echo $((0xffff << 32)) >$SPEED" >>"$scratch/undo"
	echo "$((${2:-0xffff} << 32 | $1))" >$SPEED
}

need_speeds() {
	need_cycle_nmi
	need_injector
	[ "$(cat $SPEED 2>/dev/null || echo 0)" != 0 ] || skip "the counters' speed cannot be set"
}

# exits STATUS COMMAND...: what it prints is left in "out".
exits() {
	wanted=$1 got=0
	shift
	"$@" >out 2>&1 || got=$?
	[ $got = "$wanted" ] || fail "'$*' exited with $got, not $wanted: $(cat out)"
}

# Sets $uptime, in hundredths of a second.
read_uptime() {
	read -r uptime _ </proc/uptime
	uptime=$((${uptime%.*} * 100 + 1${uptime#*.} - 100))
}

# wait_for COMMAND...: for what the log tells, "await" is quicker.
wait_for() {
	read_uptime
	set -- $((uptime + 100 * PATIENCE)) "$@"
	until succeeds "$@"; do
		read_uptime
		[ $uptime -lt "$1" ] || { shift && fail "waited in vain for: $*"; }
		sleep 0.02
	done
}

succeeds() {
	shift
	"$@"
}

# The module

load() {
	modprobe nmiwatch "$@"
}

unload() {
	[ ! -d /sys/module/nmiwatch ] || rmmod nmiwatch 2>/dev/null
}

settled() {
	! grep -q ' pending ' $STATUS
}

set_knob() {
	echo "$2" >"$KNOBS/$1"
	wait_for settled
}

# values FIELD FUNCTION: of the incidents in that function. A busy host adds stalls of its own,
# and can draw out what comes before or after one to a nosched.
values() {
	grep " function=$2 " /proc/nmiwatch/incidents | sed -n "/ kind=nosched /!s/.* $1=\([^ ]*\).*/\1/p"
}

# cell CPU COLUMN
cell() {
	awk -v cpu="$1" -v name="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
		NR > 1 && $1 == cpu { print $column }' $STATUS
}

cell_is() {
	[ "$(cell "$1" "$2")" = "$3" ]
}

# pulses_reach COUNT [CPU]
pulses_reach() {
	[ "$(cell "${2:-1}" pulses)" -ge "$1" ]
}

# pulses_grow_by COUNT [CPU]
pulses_grow_by() {
	wait_for pulses_reach $(($(cell "${2:-1}" pulses) + $1)) "${2:-1}"
}

# A threshold that emulation on a busy host can still keep under.
LOW_MS=200

# With this, a false alarm ends the machine.
load_to_panic() {
	load hardlockup_panic=1 watchdog_thresh_ms=$LOW_MS "$@"
}

# is_found CPU: as a lockup, or where no NMI reaches it as not responding.
is_found() {
	if is_x86 || { has_cycle_nmi && ! cell_is "$1" source timer; }; then
		grep -q "kind=lockup cpu=$1 .* ended=0 " /proc/nmiwatch/incidents
	else
		logged "cpu $1 not responding"
	fi
}

finds_a_lockup_on() {
	start "$1" spin
	wait_for is_found "$1"
	echo release >$INJECT
	wait $!
}

set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# set_sysctl NAME VALUE: one of the kernel's, until the test ends.
set_sysctl() {
	echo "echo $(tr '\t' ' ' <"/proc/sys/kernel/$1") >/proc/sys/kernel/$1" >>"$scratch/undo"
	echo "$2" >"/proc/sys/kernel/$1"
}

# The test's own shell is a subshell, which $$ is not.
move_to_cpu() {
	read -r self _ </proc/self/stat
	taskset -p $((1 << $1)) "$self" >/dev/null
}

# inject CPU BUG MS [ARG]
inject() {
	cpu=$1
	shift
	taskset -c "$cpu" sh -c "echo $* >$INJECT"
}

release() {
	echo release >$INJECT
	wait
}

# Starts the part of the kernel's log that read_log and await read. A short log is quicker.
mark_log() {
	[ "${NMIWATCH_TEST_CLEAR_LOG-}" != 1 ] || dmesg -c >>"$scratch/cleared"
	read -r mark </proc/sys/kernel/random/uuid
	mark="nmiwatch test $mark"
	echo "<7>$mark" >/dev/kmsg
}

# Writes this test's part of the kernel's log to "log", and without times to "text".
read_log() {
	dmesg | sed -n -e "/$mark\$/,\$!d" -e 'w log' -e 's/^\[[^]]*\] //; w text'
	[ -s log ] || fail "the log has overrun this test's start"
}

logged() {
	read_log
	grep -qE -e "$1" text
}

await() {
	"$here/await_log" "$PATIENCE" "$mark" "$1"
	read_log
}

# At a low threshold a slow machine adds reports of its own, which must not end the wait.
await_whole_report() {
	await "$HEADLINE 1"
	release
	await 'cpu 1 recovered'
}

# tolerate PATTERN: the test provokes a complaint of the kernel's, in the lines that match.
tolerate() {
	echo "$1" >"$scratch/tolerated"
}

# The frames on standard input under the line that matches, as bare names on one line.
# Only a line of ours ends them: other CPUs print in the middle of a report.
frames_under() {
	sed -n "/$1/,/^nmiwatch: /s/^ \([^+]*\).*/\1/p" | xargs
}

# samples FILE PATTERN: the count of the folded stacks that match.
samples() {
	grep -E -e "$2" "$1" | awk '{ sum += $NF } END { print sum + 0 }'
}

# How many more counters the PMU of CPU 1 can give.
free_counters() {
	perf stat -C 1 -x , -e "$(yes cycles:D | head -n 20 | paste -s -d ,)" true 2>&1 |
		grep -c '^[1-9]'
}

tidy_up() {
	[ ! -e $INJECT ] || echo release >$INJECT
	[ ! -e "$scratch/undo" ] || tac "$scratch/undo" | sh
	wait_for unload
}

run_test() {
	set -e
	cd "$scratch"
	# Whatever it has left running. The trap runs in the same subshell, which has the list.
	trap 'jobs -p >"$scratch/jobs"; xargs -r kill <"$scratch/jobs" 2>/dev/null || true' EXIT
	"$1"
}

warnings() {
	[ ! -e /sys/kernel/warn_count ] || cat /sys/kernel/warn_count
}

# All that was logged since the last test, set-up and tear-down too, and whatever a flood hid.
kernel_was_quiet() {
	if [ "${NMIWATCH_TEST_CLEAR_LOG-}" = 1 ]; then
		dmesg -c
	else
		dmesg | sed -n "/$mark\$/,\$p"
	fi >>"$scratch/cleared"
	if [ -e "$scratch/tolerated" ]; then
		has_no_complaint "$scratch/cleared" "$(cat "$scratch/tolerated")"
	else
		has_no_complaint "$scratch/cleared"
		[ "$(warnings)" = "$1" ] || fail 'the kernel has counted a warning'
	fi
}

run_tests() {
	ktap_print_header
	if [ "$(id -u)" != 0 ]; then
		ktap_skip_all 'needs root'
		exit "$KSFT_SKIP"
	elif [ -d /sys/module/nmiwatch ]; then
		ktap_skip_all 'nmiwatch is in use: unload it first'
		exit "$KSFT_SKIP"
	fi
	taskset -p 1 $$ >/dev/null
	names=$(chosen_tests "$0")
	ktap_set_plan "$(echo "$names" | wc -w)"

	for name in $names; do
		scratch=$(mktemp -d)
		warned=$(warnings)
		read_uptime
		started=$uptime
		mark_log
		(run_test "$name") >"$scratch/why" 2>&1
		result=$?
		[ $result = 0 ] || [ $result = "$KSFT_SKIP" ] || dmesg | tail -n 100 >>"$scratch/why"
		(tidy_up && kernel_was_quiet "$warned") >>"$scratch/why" 2>&1 || result=1
		[ ! -s "$scratch/why" ] || sed 's/^/# /' "$scratch/why"
		title=$(echo "${name#test_}" | tr _ ' ')
		read_uptime
		took="$(((uptime - started) / 100)).$(((uptime - started) / 10 % 10)) s"
		case $result in
		0) ktap_test_pass "$title # $took" ;;
		"$KSFT_SKIP") ktap_test_skip "$title" ;;
		*) ktap_test_fail "$title # $took" ;;
		esac
		rm -rf "$scratch"
	done
	ktap_finished
}
