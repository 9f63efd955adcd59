# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of record, which leave its words in "out" and its stacks in "p.folded".

# shellcheck disable=SC2034
BUSY=${here:?}/busy

taken() {
	sed -n 's/.*: \([0-9]*\) samples taken.*/\1/p' out
}

# found PATTERN: some stacks match. A starved guest gets few samples, so not many are asked for.
found() {
	[ "$(samples p.folded "$1")" -ge 3 ] ||
		fail "no '$1' in: $(awk '{ print $NF, $0 }' p.folded | sort -nr | cut -c 1-200 | head)"
}

# record COMMAND [CPU]: of a shell that has the programs on its path.
record() {
	exits 0 nmiwatch record -C "${2:-0}" -o p.folded -- env "PATH=$here:$PATH" sh -ec "$1"
}

# refused PATTERN ARGUMENT...
refused() {
	pattern=$1
	shift
	exits 2 nmiwatch record "$@" -- touch ran
	has "$pattern" out
}
