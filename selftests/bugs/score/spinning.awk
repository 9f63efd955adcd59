# SPDX-License-Identifier: GPL-2.0
# usage: awk -v detector={nmiwatch|kernel} -f common.awk -f spinning.awk \
#	answer outcome tasks incidents dmesg
# Scores a spinning bug by the incident of the judged CPU.

# Whether one of these names, which have commas between them, is right for that CPU. A bystander
# answers for its own CPU, unless stop_machine() has taken that over. A CPU that has no part in the
# bug can come to wait for either.
function fits(names, cpu,    right) {
	right = cpu == bystander_cpu ? bystander : answer
	if (cpu == bystander_cpu ? trait == "stops" : !index(ingredients, " " cpu ":"))
		right = answer "," bystander
	return meet(names, right)
}

function check(names, cpu, where) {
	if (names == "" || fits(names, cpu))
		return
	wrong = 1
	remark("(" where " of cpu " cpu ": " names ")")
}

# A brief incident is the host's doing unless its culprit, or half of its samples, have a frame of
# the bugs' module short of an interrupt. One sample can be from the last moment of the bug.
function close_incident(    names, grave) {
	if (!("kind" in incident))
		return
	names = accused_by(incident)
	grave = incident["kind"] ~ /^(lockup|hog)$/
	if (grave || (in_module && 2 * in_module >= incident["samples"] + 0))
		check(names, incident["cpu"], incident["kind"])
	if (grave && incident["ended"] != 1)
		remark("!the incident of cpu " incident["cpu"] " did not end")
	if (grave && incident["cpu"] == judged && (!found || incident["id"] + 0 > judged_id)) {
		found = 1
		judged_id = incident["id"] + 0
		verdict = names
	}
	split("", incident)
	in_module = 0
}

function our_line(text) {
	# Before the first report, a later verdict is on the bug before.
	if (text ~ /^(NMI watchdog: .*|nmiwatch: [a-z ]*) on cpu [0-9]+$/ && text !~ /later verdict/)
		begun = 1
	if (is_cpu_headline(text)) {
		reported = number_after(" on cpu ", text)
		size = 0
		counting = 1
	} else if (is_cpu_sequel(text)) {
		counting = 0
	}
	if (counting && $0 ~ /^<2>/ && (size += length(text) + 1) > 8192)
		remark("!the report on cpu " reported " is over 8 KB")
	if (sub(/^nmiwatch: likely cause: /, "", text) && begun)
		check(names_in(text), reported, "report")
}

# The kernel names no cause. Its verdict is taken to be the innermost frame of the driver in its
# first report on the judged CPU, and "shown" says that some report has the answer in its trace.
function kernel_line(text,    name) {
	if (text ~ /hard LOCKUP on cpu|soft lockup - CPU#/) {
		reported = number_after("(on cpu |CPU#)", text)
		wanted = reported == judged && !found
		if (wanted)
			remark(text ~ /hard/ ? "hard" : "soft")
		found = found || wanted
	}
	if (text ~ /^ *[?] |^lr :/ || !match(text, /[a-z0-9_.]+[+]0x[0-9a-f\/x]+ \[acme\]/))
		return
	name = bare(substr(text, RSTART))
	if (fits(name, judged))
		remark("shown")
	if (wanted && name != "context_thread") {
		verdict = name
		wrong = !fits(name, judged)
		wanted = 0
	}
}

function is_complaint(text) {
	if (trait == "sleeps" && text ~ /^BUG: scheduling while atomic/)
		return 0
	if (detector == "kernel" && text ~ /hard LOCKUP|soft lockup/)
		return 0
	return is_warning(text)
}

FILENAME ~ /answer$/ {
	judged = $2; trait = $3; answer = $4; bystander_cpu = $5; bystander = $6; ingredients = $0
}

FILENAME ~ /incidents$/ {
	if ($1 == "incident") {
		close_incident()
		read_fields(incident)
	} else if (!/^ /) {
		weight = $1 == "stack" ? number_after("samples=", $0) : incident["samples"] + 1
	} else if ($1 == "</IRQ>") {
		weight = 0
	} else if (/\[acme\]/) {
		in_module += weight
		weight = 0
	}
}

FILENAME ~ /dmesg$/ {
	line = substr($0, index($0, "] ") + 2)
	if (is_complaint(line))
		remark("!the kernel complained")
	if (detector == "kernel")
		kernel_line(line)
	else
		our_line(line)
}

END {
	close_incident()
	print (broken ? "broken" : wrong ? "wrong" : found ? score_of(verdict) : "missed"),
		(verdict == "" ? "-" : verdict) remarks
}
