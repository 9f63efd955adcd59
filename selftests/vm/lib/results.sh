# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# What a job's KTAP output, in the file $log, adds up to.

lines_with() {
	grep -acE "$1" "$log" || true
}

# Each failure, after the first and last of its own words and the end of the kernel's log. A
# console's first lines are its boot, and say nothing of where a guest stopped.
failed_tests() {
	awk 'function show(lines, from, to) {
			for (from = from < 1 ? 1 : from; from <= to; from++)
				print substr(lines[from], 1, 200)
		}
		/^(# )?not ok/ {
			show(kernel, logged - 3, logged)
			show(own, 1, said < 4 ? said : 4)
			show(own, said < 8 ? 5 : said - 3, said)
			print
		}
		/^(# )?((not )?ok |1[.][.])/ { logged = said = 0; next }
		/^# +(# )?\[ *[0-9]+[.][0-9]+\]/ { kernel[++logged] = $0; next }
		/^# / && !/^# (# )?Totals: / { own[++said] = $0 }'
}

# unexpected_skips MACHINE
unexpected_skips() {
	sed -nE 's/^(# )?ok [0-9]+ (.*[^ ]) +# SKIP.*/\2/p' "$log" |
		grep -vxFf <(expected_skips "$1") || true
}

# judge STATUS [MACHINE]: prints how many of $log's tests passed, failed and were skipped.
judge() {
	local ok bad skip strays
	# The kselftest runner's own line for a file stands for no test, unless it is all there is.
	ok=$(($(lines_with '^(# )?ok [0-9]') - $(lines_with '^ok [0-9]+ selftests: [^#]*$')))
	skip=$(lines_with '^(# )?ok [0-9].*# SKIP')
	bad=$(lines_with '^# not ok [0-9]')
	((bad)) || bad=$(lines_with '^not ok [0-9]')
	failed_tests <"$log" >"$log.why"
	if ((!bad && ($1 || !ok))); then
		# Its first words are the cause, and would be far from the end of our output.
		grep -a -m 1 -A 30 -E 'Oops|BUG:|WARNING:|LOCKUP|not syncing' "$log" >>"$log.why" || true
		echo "not ok: it ended with status $1 after $ok results" >>"$log.why"
		bad=1
	fi
	strays=$(unexpected_skips "${2-}" |
		sed 's|.*|not ok: "&" was skipped, which selftests/vm/skips does not expect|' |
		tee -a "$log.why" | wc -l)
	echo $((ok - skip)) $((bad + strays)) $((skip - strays))
}
