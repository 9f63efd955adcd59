# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of nmiwatch latency.

# on CPU MS ARG BUG...: prints a command that runs those there, one after another.
on() {
	echo "taskset -c $1 sh -c 'for bug in $(shift 3 && echo "$*"); do" \
		"echo \$bug $2 $3 >${INJECT:?}; done'"
}

# Reads "json". Each section becomes a line of "rows": KEY=VALUE words, with functions for stacks.
make_rows() {
	tr -d '",' <json | awk '
		/^    \{/ { row = "" }
		/^      [a-z_]+: / { sub(/:/, "", $1); row = row " " $1 "=" ($2 == "[" ? "," : $2) }
		/^        [0-9]/ { row = row $1 "," }
		/^          function: / { row = row $2 "," }
		/^    \}/ { print row " " }' >rows
	cut -c 1-200 rows
}

# hunt SCRIPT [OPTION]...
hunt() {
	script=$1
	shift
	nmiwatch latency --json "$@" -- sh -ec "$script" >json
	make_rows
}

# field KIND FUNCTION KEY
field() {
	sed -n "/ kind=$1 function=$2 /s/.* $3=\([^ ]*\) .*/\1/p" rows
}

# is_listed KIND FUNCTION [PATTERN]: for the rest of its row.
is_listed() {
	has " kind=$1 function=$2 .*${3-}" rows
}

is_not_listed() {
	! grep -E " kind=$1 function=$2 " rows || fail "$2 is listed as $1"
}

# Sets $count, $worst and $total to what the injector has last logged of that function.
read_truth() {
	# shellcheck disable=SC2046
	set -- "$1" $(dmesg | sed -n "s/.*: $1 .* had //p" | tail -n 1 | tr -cd '0-9 ')
	[ $# = 4 ] || fail "the injector has not told of $1"
	count=$2 worst=$3 total=$4
}

# has_true_length KIND FUNCTION [UNSEEN_US]: that is what the injector's clock may have missed.
has_true_length() {
	is_listed "$1" "$2"
	read_truth "$2"
	doubt=$(field "$1" "$2" uncertainty_us)
	between "$(field "$1" "$2" worst_us)" $((worst - doubt)) $((worst + doubt + ${3:-0})) \
		"the worst of $2 (by rights $worst)"
}

# is_exact KIND FUNCTION MIN_US: each was found, with a length that is right to a quarter of that.
is_exact() {
	has_true_length "$1" "$2"
	at_most "$doubt" $(($3 / 4)) "the uncertainty of $2"
	same "$(field "$1" "$2" count) of $2" "$count of $2"
	between "$(field "$1" "$2" total_us)" $((total - count * doubt)) $((total + count * doubt)) \
		"the total of $2 (by rights $total)"
}

# is_found_by_its_end FUNCTION MIN_US: without NMIs, other interrupts leave a few with no name.
is_found_by_its_end() {
	has_true_length irqs-off "$1"
	at_most "$doubt" $(($2 / 4)) "the uncertainty of $1"
	named=$(field irqs-off "$1" count) nameless=$(field irqs-off null count)
	between "$named" $((count * 2 / 3)) "$count" "the count of $1"
	at_least $((named + ${nameless:-0})) "$count" 'the count with the nameless'
}
