# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# For tests that need a boot of their own.

. "${top:?}/selftests/vm/lib/all.sh"

HEADLINE='NMI watchdog: Watchdog detected hard LOCKUP on cpu'

# guest STATUS [OPTION]... <SCRIPT: the console is left in $tmp/console. No complaint of the
# kernel's may be on it, but in lines that match $tolerated. The guest has the large programs only
# if SCRIPT names one.
guest() {
	local wanted=$1 status=0
	shift
	cat >"$tmp/script" <<-'EOF'
		taskset -p 1 $$ >/dev/null
		unthrottle_perf
		. ./bugs.sh
		inject() { taskset -c "$1" sh -c "echo $2 >/sys/kernel/debug/nmiwatch_inject"; }
		await() { await_log 150 "$@" || exit; }
	EOF
	cat >>"$tmp/script"
	grep -qwE "${large_programs// /|}" "$tmp/script" || set -- --bare "$@"
	"$vm/run" -m "$machine" -t 180 -f "$top/selftests/inject/bugs.sh" "$@" "$tmp/script" \
		>"$tmp/console" 2>&1 || status=$?
	cat "$tmp/console"
	[ $status = "$wanted" ] || die "the guest's status is $status, not $wanted"
	[ ! -s "$tmp/console" ] || has_no_complaint "$tmp/console" "${tolerated-}"
}

# meanwhile COMMAND...: run it once the guest has said "ready". Sets $control for that guest.
meanwhile() {
	control=$(mktemp -d -p "$tmp")
	: >"$tmp/console"
	(
		until grep -aq '^ready' "$tmp/console"; do sleep 0.1; done
		"$@"
		echo >"$control/guest.in"
	) &
	# shellcheck disable=SC2064
	trap "kill $! 2>/dev/null || true" EXIT
}

# monitor COMMAND...: for that guest's QEMU.
monitor() {
	printf '%s\n' "$@" >"$control/monitor.in"
}

# For a guest's script: copies its root, but for the kernel, to /dev/shm/initrd.
make_initrd() {
	cat <<-'EOF'
		(cd / && find . -xdev | grep -vE '^./bin/|vmlinuz' &&
			printf '%s\n' bin/busybox bin/sh) | (cd / && cpio -o -H newc) >/dev/shm/initrd
	EOF
}

# in_order PATTERN...: the console has a line for each, in this order.
in_order() {
	local pattern line=0 found
	for pattern; do
		found=$(tail -n +$((line + 1)) "$tmp/console" | grep -anE -e "$pattern" |
			sed -n '1s/:.*//p') || die "no '$pattern' after line $line"
		line=$((line + found))
	done
}

# takes LEAST MOST FROM TO: in ms, on the console. MOST holds only under --icount; "-" is none.
takes() {
	local ms
	ms=$(grep -a '^\[' "$tmp/console" | ms_between "$3" "$4")
	between "$ms" "$1" "${2/-/$ms}" "the time until '$4'"
}

# console_has COUNT PATTERN
console_has() {
	same "$(grep -acE -e "$2" "$tmp/console") lines with '$2'" "$1 lines with '$2'"
}

run_boot_tests() {
	select_machine "${1:?usage: $0 MACHINE [PATTERN]}"
	[ -z "${2-}" ] || NMIWATCH_TEST_ONLY=":.*($2)"
	need_checkout
	exec 8>&-
	tmp=$(mktemp -d)
	trap 'rm -rf "$tmp"' EXIT
	run_host_tests
}
