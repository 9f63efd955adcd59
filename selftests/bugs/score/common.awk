# SPDX-License-Identifier: GPL-2.0
# What both scorers use. Each scores one bug from the files of its directory, and prints
# "SCORE VERDICT REMARK...". Remarks that begin with "!" are faults apart from the verdict.

function remark(text) {
	if (!(text in remarked))
		remarks = remarks " " text
	remarked[text]
}

# Without the offset, and without what the compiler adds, as in "f.isra.0".
function bare(name) {
	sub(/[.+,:;].*/, "", name)
	return name
}

# "A [M] or B [M] on cpu ..." gives "A,B".
function names_in(text,    word, i, names) {
	gsub(/ \[[^]]*\]/, "", text)
	split(text, word, " ")
	names = bare(word[1])
	for (i = 2; word[i] == "or"; i += 2)
		names = names "," bare(word[i + 1])
	return names
}

function number_after(pattern, text) {
	match(text, pattern "[0-9]+")
	text = substr(text, RSTART, RLENGTH)
	sub(/.*[^0-9]/, "", text)
	return text
}

# Whether the two lists, which have commas between their names, have one in common.
function meet(names, right,    list, n) {
	for (n = split(names, list, ","); n; n--)
		if (index("," right ",", "," bare(list[n]) ","))
			return 1
	return 0
}

# Puts the line's KEY=VALUE fields into that array.
function read_fields(into,    i) {
	split("", into)
	for (i = 1; i <= NF; i++)
		if (index($i, "="))
			into[substr($i, 1, index($i, "=") - 1)] = substr($i, index($i, "=") + 1)
}

# The suspects of an unknown verdict accuse nobody.
function accused_by(incident) {
	if (incident["confidence"] == "unknown")
		return ""
	return "culprit" in incident ? incident["culprit"] : incident["suspects"]
}

function is_cpu_headline(text) {
	return text ~ /^(NMI watchdog: .*|nmiwatch: (hog|early report)) on cpu [0-9]/ ||
	       text ~ /^nmiwatch: (interrupt storm|long excused stall|later verdict) on cpu [0-9]/
}

function is_cpu_sequel(text) {
	return text ~ /^nmiwatch: (also locked up|cpu [0-9]+ (recovered|stalled))|stall ended/
}

function is_warning(text) {
	return text !~ /^nmiwatch: the kernel said earlier/ &&
	       text ~ /^(WARNING:|watchdog: Watchdog|UBSAN:)|BUG:|kernel BUG at|Oops|unknown reason/
}

function score_of(verdict) {
	return verdict == "" ? "unknown" : verdict ~ /,/ ? "both" : "right"
}

FILENAME ~ /outcome$/ && $0 != "played" {
	broken = 1
	remark("!it was not played: " $0)
}
