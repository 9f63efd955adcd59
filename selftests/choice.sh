# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh

# chosen_tests FILE: its test_* functions, but only those whose FILE:FUNCTION matches
# NMIWATCH_TEST_ONLY. FILE has no directory there.
chosen_tests() {
	awk -v file="${1##*/}" -v only="${NMIWATCH_TEST_ONLY:-.}" '
		/^test_[a-z0-9_]*[(][)] [{]/ {
			sub(/[(].*/, "")
			if ((file ":" $0) ~ only)
				print
		}' "$1"
}
