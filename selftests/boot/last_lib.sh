# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
# For tests that take a guest through several boots, and ask each how the last has ended.

# shellcheck source=selftests/boot/lib.sh
. "$top/selftests/boot/lib.sh"

X86_AT=0x20000000

# The boot parameters of a recorder that stays where it is, whatever KASLR does.
fixed_memory() {
	if [ "$arch" = x86 ]; then
		echo "memmap=2M#$X86_AT nmiwatch.recorder=2M@$X86_AT"
	else
		echo 'mem=1022M nmiwatch.recorder=2M@0x7fe00000'
	fi
}

# One boot in some hundreds puts an x86 kernel where reserve_mem's memory was.
usual_memory() {
	if [[ $(<"$kernel/release") = 6.1.* ]]; then
		fixed_memory
	else
		echo 'reserve_mem=2M:4096:nmiwatch nokaslr'
	fi
}

# Tells each boot its number, and resets the machine when it asks for that, or tests a suspend.
conduct() {
	local line boot=0
	tail -n +1 -f --pid "$1" "$tmp/console" | while read -r line; do
		case $line in
		booted) echo $((++boot)) >"$control/guest.in" ;;
		'reset in '*) sleep "${line#reset in }" && monitor system_reset ;;
		*'suspend debug: Waiting'*) monitor system_reset ;;
		esac
	done
}

# boots [OPTION]... <SCRIPT: each boot runs the part of SCRIPT that follows its line "boot", and the
# last ends the run. In those, "last" adds an account to those that the host's "account" looks at.
boots() {
	control=$(mktemp -d -p "$tmp")
	: >"$tmp/console"
	conduct $BASHPID &
	# shellcheck disable=SC2064
	trap "kill $! 2>/dev/null || true" EXIT
	guest 0 -a nmi_watchdog=0 -t 400 --reboot --control "$control" --stream "$tmp/accounts" "$@" <<-EOF
		set -e
		last() {
			nmiwatch last "\$@" || [ \$? = 1 ]
			port=\$(grep -lx stream /sys/class/virtio-ports/*/name | cut -d / -f 5)
			nmiwatch last --json >"/dev/\$port" || [ \$? = 1 ]
		}
		reset_in() { echo "reset in \$1"; }
		as_nobody() { su -s /bin/sh -c "\$1" nobody; }
		stay() { sleep 1000; }
		exec 3</dev/hvc2
		echo booted
		read -r boot <&3
		case \$boot in
		0)
		$(awk '$0 == "boot" { $0 = "stay ;; " ++n ")" } 1')
		esac
	EOF
}

# account NUMBER FILTER VALUE: jq finds that in it. The first is 1.
account() {
	same "$2: $(jq -rsc ".[$1 - 1] | $2" "$tmp/accounts")" "$2: $3"
}
