# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For the host's side of the benchmarks. The caller sets $top to the root of the checkout.

. "${top:?}/selftests/vm/lib/all.sh"

bench=$top/selftests/bench
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# guest MACHINE CPUS SHIFT NAME [OPTION OF vm/run]...: run NAME.guest under --icount=SHIFT.
guest() {
	select_machine "$1"
	need_host_packages
	"$triplet-gcc" -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -fno-omit-frame-pointer \
		-I "$top/include/uapi" -o "$tmp/meter" "$bench/meter.c"
	"$triplet-gcc" -O2 -Wall -Wextra -Werror -o "$tmp/latecomer" "$bench/latecomer.c"
	"$vm/run" -m "$1" -c "$2" --icount="$3" -a "slow=$((1 << $3))" -a nowatchdog -t 1800 \
		-f "$tmp/meter" -f "$tmp/latecomer" -f "$bench/lib.guest" \
		-f "$top/selftests/inject/bugs.sh" "${@:5}" "$bench/$4.guest"
}
