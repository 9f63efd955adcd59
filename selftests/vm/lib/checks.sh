# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Assertions, for guests and for the host. Each ends the test if it fails.

fail() {
	echo "$*"
	exit 1
}

same() {
	[ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# at_least NUMBER LEAST [WHAT]
at_least() {
	[ "$1" -ge "$2" ] || fail "${3:-it} is ${1:-nothing}, less than ${2:-nothing}"
}

# at_most NUMBER MOST [WHAT]
at_most() {
	[ "$1" -le "$2" ] || fail "${3:-it} is ${1:-nothing}, more than ${2:-nothing}"
}

# between NUMBER LEAST MOST WHAT
between() {
	echo "$4: $1"
	at_least "$1" "$2" "$4"
	at_most "$1" "$3" "$4"
}

# near A B PERCENT WHAT
near() {
	at_least "$2" 1 "the true value of $4"
	between "$1" $(($2 - $2 * $3 / 100)) $(($2 + $2 * $3 / 100)) "$4 (by rights $2)"
}

has() {
	grep -aqE -e "$1" "$2" || fail "no '$1' in $2: $(head -n 60 "$2")"
}

# A file that is missing or empty lacks everything, and so shows nothing.
lacks() {
	grep -aq . "$2" || fail "$2 is missing or empty, so that it lacks '$1' means nothing"
	grep -aE -e "$1" "$2" || [ $? != 1 ] || return 0
	fail "'$1' is in $2"
}

is_empty() {
	[ -e "$1" ] || fail "$1 is missing"
	! grep -a '' "$1" || fail "$1 is not empty"
}

# has_no_complaint LOG [PATTERN]: of the kernel's, but for lines that match PATTERN.
has_no_complaint() {
	grep -aq . "$1" || fail "$1 is missing or empty"
	! grep -avE -e "${2:-^$}" "$1" | grep -aE -A 40 \
		'\] (WARNING:|watchdog: Watchdog|UBSAN:)|BUG:|kernel BUG at|Oops|unknown reason' ||
		fail 'the kernel complained'
}
