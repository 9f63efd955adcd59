# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Which kselftests the words on a command line stand for.

# In the order in which they run.
kselftest_files() {
	sed -n 's/^\(TEST_GEN_PROGS\|scripts\) .= //p' "$top/selftests/Makefile" | tr ' ' '\n'
}

# choose_kselftests [FILE [PATTERN]]...: sets $files, and $only for NMIWATCH_TEST_ONLY.
choose_kselftests() {
	local all file dir=$top/selftests/guest
	all=$(kselftest_files)
	files=$all only=''
	(($#)) || return 0
	files=''
	while (($#)); do
		file=$1
		shift
		grep -qxF -e "$file" <<<"$all" || die "'$file' is none of: ${all//$'\n'/ }"
		files+=$file$'\n' only+="${only:+|}^$file:"
		if (($#)) && [[ $1 != *.sh && $1 != device ]]; then
			only+=".*($1)"
			[ -n "$(NMIWATCH_TEST_ONLY=$only chosen_tests "$dir/$file")" ] ||
				die "no test in $file matches '$1'"
			shift
		fi
	done
	files=$(grep -xF -f <(printf %s "$files") <<<"$all")
}
