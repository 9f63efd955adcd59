# SPDX-License-Identifier: GPL-2.0
# usage: awk -f common.awk -f sleeping.awk answer outcome tasks incidents dmesg
# Scores a sleeping bug by the last verdict of its report. Any other verdict can only make it wrong.
# Reports are numbered from 1. ../generator/answer.h explains the roles.

function part_of(pid) {
	return pid in parts ? parts[pid] : -1
}

function role_of(pid) {
	return pid in parts ? substr(roles, parts[pid] + 1, 1) : "-"
}

# Whether that task's wait holds up nobody, and is beside the bug.
function is_aside(pid) {
	return role_of(pid) == "w" && part_of(pid) != judged
}

function misjudged(text) {
	wrong = 1
	remark("(" text ")")
}

# A verdict on the task "pid" blames these functions of the task "culprit". Either may be empty.
function check_task(names, culprit, pid, where) {
	if (names == "")
		return
	if (is_aside(pid) || !meet(names, answer))
		misjudged(where " of pid " pid ": " names)
	else if (culprit != "" && role_of(culprit) != "c")
		misjudged(where " of pid " pid ": " names " in pid " culprit)
}

function check_cpu(names, cpu, where) {
	if (names != "" && !meet(names, answer "," innocent))
		misjudged(where " of cpu " cpu ": " names)
}

function check_victim(pid) {
	if (role_of(pid) == "i")
		remark("!part " part_of(pid) " is not hung")
}

function check_incident(incident,    pid) {
	pid = incident["pid"]
	if (incident["kind"] !~ /^(hung|lockup|hog)$/)
		return
	if (incident["ended"] != 1)
		remark("!an incident did not end")
	if (incident["kind"] != "hung") {
		check_cpu(accused_by(incident), incident["cpu"], incident["kind"])
		return
	}
	check_victim(pid)
	check_task(accused_by(incident), incident["culprit_pid"], pid, "incident")
	has_incident = has_incident || part_of(pid) == judged
}

function mention(pid) {
	if (role_of(pid) ~ /[clv]/ && !is_aside(headline[report]) || part_of(pid) == judged)
		is_ours[report] = 1
	if (part_of(pid) == judged)
		has_judged[report] = 1
}

function begin_report(pid) {
	report = report_on[pid] = ++reports
	headline[report] = pid
	check_victim(pid)
	mention(pid)
}

function note_victims(text,    pids, n) {
	sub(/.*: pids? /, "", text)
	sub(/ and [0-9]+ more$/, "", text)
	for (n = split(text, pids, /[^0-9]+/); n; n--) {
		check_victim(pids[n])
		mention(pids[n])
	}
}

function note_cause(text,    culprit) {
	culprit = text ~ /^[^,]* in pid [0-9]/ ? number_after(" in pid ", text) : ""
	verdicts[report] = names_in(text)
	finds_leak[report] = 0
	check_task(verdicts[report], culprit, headline[report], "report")
}

# To say that a lock was leaked accuses a task too.
function note_no_cause(text,    leaker) {
	verdicts[report] = ""
	finds_leak[report] = text ~ /was left locked|owner has exited/
	if (match(text, /pid [0-9]+ [(][^)]*[)] is the owner on record, and/))
		leaker = number_after("pid ", substr(text, RSTART))
	if (finds_leak[report] && (leaker == "" ? !has_exited : role_of(leaker) != "l"))
		misjudged("a leak by " (leaker ? "pid " leaker : "a task that has exited"))
}

function report_line(text) {
	if (sub(/^nmiwatch: likely cause: /, "", text))
		note_cause(text)
	else if (sub(/^nmiwatch: cause not found: /, "", text))
		note_no_cause(text)
	else if (text ~ /^nmiwatch: [0-9]+ tasks? .*: pids? [0-9]/)
		note_victims(text)
	else if (text ~ /^nmiwatch: (culprit|by way of|owner): .*pid [0-9]/)
		mention(number_after("pid ", text))
}

# A line belongs to the hung task's "report", to that of the CPU "reported", or to neither.
function log_line(text,    pid) {
	if (text ~ /^nmiwatch: (hung task: |later verdict on |hang of )pid [0-9]/)
		pid = number_after("pid ", text)
	if (pid != "" || is_cpu_headline(text) || is_cpu_sequel(text)) {
		report = size = 0
		reported = ""
	}
	if (text ~ /^nmiwatch: hung task: /) {
		begin_report(pid)
	} else if (pid != "" && !(pid in report_on)) {
		remark("!pid " pid " has a later line but no report")
	} else if (text ~ /^nmiwatch: hang of pid [0-9]+ ended after [0-9]+ ms/) {
		ends[report_on[pid]]++
	} else if (pid != "") {
		report = report_on[pid]
	} else if (is_cpu_headline(text) && (begun = begun || text !~ /later verdict/)) {
		# Before the first report, a later verdict is on the bug before.
		reported = number_after(" on cpu ", text)
	}

	if ((report || reported != "") && $0 ~ /^<2>/ && (size += length(text) + 1) > 8192)
		remark("!a report is over 8 KB")
	if (report)
		report_line(text)
	else if (reported != "" && sub(/^nmiwatch: likely cause: /, "", text))
		check_cpu(names_in(text), reported, "report")
}

# Returns the one to score: the last that has a task of the judged part, or else the bug's last.
function check_reports(    i, count, best) {
	for (i = 1; i <= reports; i++) {
		if (ends[i] != 1)
			remark("!the end of pid " headline[i] " is logged " ends[i] + 0 " times")
		if (is_ours[i] && (has_judged[i] || !has_judged[best]))
			best = i
		count += is_ours[i]
		if (!is_ours[i] && role_of(headline[i]) == "-")
			remark("!pid " headline[i] " has no part in the bug")
		if (is_aside(headline[i]) && asides[headline[i]]++)
			remark("!pid " headline[i] " is reported twice")
	}
	# Where nothing shows who reads, the two sides of that lock may pass for two causes.
	if (count > 1)
		remark((trait == "readers" ? "" : "!") count " reports")
	return best
}

FILENAME ~ /answer$/ {
	judged = $2; trait = $3; answer = $4; roles = $5; innocent = $6
}

FILENAME ~ /tasks$/ && /^part=/ {
	read_fields(task)
	role = substr(roles, task["part"] + 1, 1)
	# An innocent item's worker can go on to play another part.
	if (role != "i" || !(task["pid"] in parts))
		parts[task["pid"]] = task["part"]
	if (role ~ /[cvw]/ && task["left"] != 0) {
		broken = 1
		remark("!part " task["part"] " got through")
	}
	has_exited = has_exited || role == "l" && task["state"] ~ /[XZ]/
	judged_sleeps = judged_sleeps || task["part"] == judged && task["state"] == "D"
}

FILENAME ~ /incidents$/ && $1 == "incident" {
	read_fields(fields)
	check_incident(fields)
}

FILENAME ~ /dmesg$/ {
	line = substr($0, index($0, "] ") + 2)
	if (is_warning(line))
		remark("!the kernel complained")
	log_line(line)
}

END {
	if (!broken && !judged_sleeps) {
		broken = 1
		remark("!part " judged " is not asleep")
	}
	scored = check_reports()
	verdict = verdicts[scored]
	if (answer == "-")
		remark("no-culprit")
	if (roles ~ /l/)
		remark(finds_leak[scored] && !wrong ? "leaker-named" : "leaker-not-named")
	if (!broken && !scored)
		remark("!no report")
	else if (!broken && !has_incident)
		remark("!part " judged " has no incident")
	score = answer == "-" ? "blameless" : score_of(verdict)
	print (broken ? "broken" : wrong ? "wrong" : scored ? score : "missed"),
		(verdict == "" ? "-" : verdict) remarks
}
