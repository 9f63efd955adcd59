# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh

# chosen_tests FILE [MACHINE]: its test_* functions, but only those whose FILE:FUNCTION matches
# NMIWATCH_TEST_ONLY. FILE has no directory there. A test that has "# on MACHINE..." after its
# brace belongs to those machines alone.
chosen_tests() {
	awk -v file="${1##*/}" -v machine="${2-}" -v only="${NMIWATCH_TEST_ONLY:-.}" '
		/^test_[a-z0-9_]*[(][)] [{]/ {
			if (machine && / # on / && !index($0 " ", " " machine " "))
				next
			sub(/[(].*/, "")
			if ((file ":" $0) ~ only)
				print
		}' "$1"
}
