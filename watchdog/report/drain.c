// SPDX-License-Identifier: GPL-2.0
/*
 * Turning what is pending into lines of the log. Whoever printer.c has chosen runs this.
 *
 * One cause makes one report. A CPU that a report has dealt with, or that joins the
 * waiters in it, is folded into that: it gets a mention, while there is room for one.
 */
#include "drain.h"
#include "history.h"
#include "log.h"
#include "memory.h"
#include "others.h"
#include "report.h"
#include "watchdog/detect/check.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/incident/incident_log.h"
#include "watchdog/snapshot/collect.h"
#include "watchdog/snapshot/flood.h"

/* After a report, how many lines may mention the CPUs folded into it, and their ends. */
#define MENTION_LINES	4
#define END_LINES	32

#define SILENT_LINES	8
#define STORM_REST_NS	(60ULL * NSEC_PER_SEC)

struct nw_report_buffer {
	struct nw_text text;
	struct nw_report report;
	struct cpumask folded;
	union {
		struct nw_snapshot snapshot;
		struct nw_flood flood;
		struct nw_sample sample;
		struct nw_entry entry;
	};
	struct nw_stuck stuck[];
};

/* What has been said of one pending report. */
struct said {
	u64 id;		/* its entry in the incident log, or zero */
	bool folded;	/* it got no report of its own */
	u64 start_ns;	/* of the latest incident of this CPU that any report has dealt with */
	u64 culprit;	/* the function which that report found guilty of it, or zero */
};

/* The printer writes these, with no lock. With a stand-in beside it, a line may be miscounted. */
static struct said (*all_said)[NW_SEVERITIES];
static unsigned int mentions_left, ends_left;
static u64 next_storm_ns, next_overlong_ns;

/* The least severe level that every distribution's "quiet" lets through. */
static void emit_report(struct nw_text *text, const char *line)
{
	nw_printk(KERN_CRIT "%s\n", line);
}

static void emit_warning(struct nw_text *text, const char *line)
{
	nw_printk(KERN_WARNING "%s\n", line);
}

static struct said *said_of(const struct nw_node *node)
{
	return &all_said[node->cpu][node->masked ? NW_HARD : NW_SOFT];
}

/* Monitors wait for a hard lockup's headline, which a hog's report cannot stand in for. */
static bool has_reported_peer(const struct nw_analysis *analysis)
{
	const struct nw_node *subject = analysis->subject, *node;

	for (node = analysis->graph.cpus.first; node; node = node->next) {
		bool peer = subject->edge.lock ? node->edge.lock == subject->edge.lock :
						 subject->diagnosis.symptom == NW_SYMPTOM_CALL &&
						 node->diagnosis.symptom == NW_SYMPTOM_CALL;

		if (peer && (node->masked || !subject->masked) &&
		    READ_ONCE(said_of(node)->start_ns) == nw_stuck_of(node)->start_ns)
			return true;
	}
	return false;
}

static void mark_dealt_with(const struct nw_report *report, bool folded)
{
	const struct nw_analysis *analysis = &report->analysis;
	const struct nw_node *subject = analysis->subject, *node;

	for (node = analysis->graph.cpus.first; node; node = node->next) {
		bool same_lock = node->edge.lock && node->edge.lock == subject->edge.lock;
		bool covered = folded ? node == subject || same_lock :
					nw_is_in_report(analysis, node, report->thresh_ns);
		struct nw_cause cause;

		if (!covered || (node->masked && !subject->masked))
			continue;
		nw_find_cause(&analysis->graph, node, &cause);
		WRITE_ONCE(said_of(node)->culprit, cause.function);
		WRITE_ONCE(said_of(node)->start_ns, nw_stuck_of(node)->start_ns);
	}
}

static void analyse(struct nw_report_buffer *buf, const struct nw_pending *pending)
{
	struct nw_report *report = &buf->report;

	report->incident = &pending->incident;
	report->samples = &pending->samples;
	report->thresh_ns = pending->thresh_ns;
	report->source = nw_source_name(pending->source);
	report->shadow = READ_ONCE(nw_shadow);
	report->sample = &pending->sample;
	report->regs = pending->live ? &pending->regs : NULL;
	nw_collect(&report->analysis, pending, buf->stuck, &buf->snapshot);
	nw_analyse(&report->analysis);
}

static void say_every_cpu(struct nw_report_buffer *buf)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (cpu == buf->report.incident->cpu)
			continue;
		if (nw_last_pulse_ns(cpu) && nw_history(cpu, 0, &buf->sample))
			nw_say_sample(&buf->text, cpu, &buf->sample, nw_now());
		else
			nw_line(&buf->text, "nmiwatch: cpu %u has no sample: it is not watched",
				cpu);
	}
}

static void say_report(struct nw_report_buffer *buf)
{
	struct nw_report *report = &buf->report;
	const struct nw_node *last = nw_last_in_chain(&report->analysis.cause);

	nw_describe_machine(&report->machine, report->regs);
	if (last->diagnosis.symptom == NW_SYMPTOM_CONSOLE)
		nw_find_flood(&report->machine, &buf->flood);
	nw_say_report(&buf->text, report);
	if (nw_is_lockup(report->incident) && READ_ONCE(nw_all_cpu_backtrace))
		say_every_cpu(buf);
	WRITE_ONCE(mentions_left, MENTION_LINES);
	WRITE_ONCE(ends_left, END_LINES);
}

/* Storms and excused stalls stand alone, so a report on one stands in for no other. */
static bool is_rate_limited(const struct nw_incident *incident)
{
	return !nw_is_lockup(incident) && incident->kind != NW_KIND_HOG;
}

static bool passes_rate_limit(const struct nw_pending *pending)
{
	bool storm = pending->incident.kind == NW_KIND_STORM;
	u64 *next_ns = storm ? &next_storm_ns : &next_overlong_ns;

	if (nw_now() < READ_ONCE(*next_ns))
		return false;
	WRITE_ONCE(*next_ns, nw_now() + (storm ? STORM_REST_NS : pending->thresh_ns / 2));
	return true;
}

static void report_or_fold(struct nw_report_buffer *buf, struct nw_pending *pending,
			   struct said *said)
{
	const struct nw_profile *profile = &pending->samples.profile;
	const struct nw_incident *incident = &pending->incident;
	bool limited = is_rate_limited(incident);
	struct nw_report *report = &buf->report;

	said->folded = !limited && READ_ONCE(said->start_ns) == incident->start_ns;
	if (said->folded) {
		said->id = nw_incident_log_add(incident, profile, READ_ONCE(said->culprit), false);
	} else {
		analyse(buf, pending);
		said->id = nw_incident_log_add(incident, profile, report->analysis.cause.function,
					       false);
		said->folded = limited ? !passes_rate_limit(pending) :
					 has_reported_peer(&report->analysis);
		if (!said->folded)
			say_report(buf);
		if (!limited)
			mark_dealt_with(report, said->folded);
	}
	if (said->folded && !limited)
		__cpumask_set_cpu(incident->cpu, &buf->folded);
	nw_pending_set_logged(pending);
}

static void mention(struct nw_report_buffer *buf, const char *what)
{
	struct nw_cpu_list list = {};
	unsigned int cpu;

	if (cpumask_empty(&buf->folded))
		return;
	nw_add(&buf->text, "nmiwatch: also %s: ", what);
	for_each_cpu(cpu, &buf->folded)
		nw_add_cpu(&buf->text, &list, cpu);
	nw_end_cpus(&buf->text, &list);
	nw_end_line(&buf->text);
	cpumask_clear(&buf->folded);
}

static bool take(unsigned int *left)
{
	unsigned int count = READ_ONCE(*left);

	if (count)
		WRITE_ONCE(*left, count - 1);
	return count;
}

static void say_reports(struct nw_report_buffer *buf, enum nw_severity severity)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (nw_pending_take(nw_pending(cpu, severity), NW_DUE_REPORT))
			report_or_fold(buf, nw_pending(cpu, severity), &all_said[cpu][severity]);
	}
	if (!cpumask_empty(&buf->folded) && take(&mentions_left))
		mention(buf, severity == NW_HARD ? "locked up, as reported above" :
						   "hogged, as reported above");
	cpumask_clear(&buf->folded);
}

static void say_silences(struct nw_report_buffer *buf)
{
	unsigned int cpu, left = SILENT_LINES;

	for_each_possible_cpu(cpu) {
		struct nw_pending *pending = nw_pending(cpu, NW_HARD);

		if (!nw_pending_take(pending, NW_DUE_SILENT))
			continue;
		if (take(&left))
			nw_line(&buf->text, "nmiwatch: cpu %u not responding for %llu ms: %s", cpu,
				nw_ms(READ_ONCE(pending->latest.ns)),
				READ_ONCE(pending->preempted) ?
				"its host says that it is not running it" :
				"it is stuck with interrupts off, or its host is not running it");
		else
			__cpumask_set_cpu(cpu, &buf->folded);
	}
	mention(buf, "not responding");
}

static void say_still_stuck(struct nw_text *text, unsigned int cpu, u64 stuck_ns)
{
	nw_line(text, "nmiwatch: cpu %u still stuck after %llu ms", cpu, nw_ms(stuck_ns));
}

static void say_progress(struct nw_text *text, unsigned int cpu, enum nw_severity severity)
{
	struct nw_pending *pending = nw_pending(cpu, severity);
	/* Pairs with the first barrier in post(). */
	unsigned long bits = smp_load_acquire(&pending->bits);
	struct said *said = &all_said[cpu][severity];
	bool hard = severity == NW_HARD;
	enum nw_kind kind;

	/* Neither may overtake what was posted before it, which the next turn will print. */
	if (bits & (BIT(NW_DUE_SILENT) | BIT(NW_DUE_REPORT)))
		return;
	if (bits & BIT(NW_DUE_REMINDER) && nw_pending_take(pending, NW_DUE_REMINDER)) {
		nw_incident_log_update(said->id, &pending->latest, false);
		if (!said->folded)
			say_still_stuck(text, cpu, READ_ONCE(pending->latest.ns));
	}
	if (!(bits & BIT(NW_DUE_END)))
		return;
	kind = pending->incident.kind;
	nw_incident_log_update(said->id, &pending->latest, true);
	if (!said->folded || ((hard || kind == NW_KIND_HOG) && take(&ends_left)))
		nw_line(text, "nmiwatch: cpu %u %s after %llu ms", cpu,
			hard ? "recovered" : kind == NW_KIND_HOG ? "hog ended" :
			kind == NW_KIND_STORM ? "storm ended" : "excused stall ended",
			nw_ms(pending->latest.ns));
	said->id = 0;
	said->folded = false;
	nw_pending_take(pending, NW_DUE_END);
}

static void say_stall(struct nw_report_buffer *buf, u64 id)
{
	if (!nw_incident_log_find(id, &buf->entry))
		return;
	buf->text.emit = emit_warning;
	nw_say_stall(&buf->text, &buf->entry.incident, &buf->entry.profile);
	buf->text.emit = emit_report;
}

void nw_drain(struct nw_report_buffer *buf)
{
	unsigned int cpu;

	say_silences(buf);
	say_reports(buf, NW_HARD);
	say_reports(buf, NW_SOFT);
	for_each_possible_cpu(cpu) {
		say_progress(&buf->text, cpu, NW_HARD);
		say_progress(&buf->text, cpu, NW_SOFT);
		say_stall(buf, nw_take_line(cpu));
	}
}

void nw_say_last_words(struct nw_report_buffer *buf, const struct nw_incident *incident)
{
	const struct nw_pending *pending = nw_pending(incident->cpu, NW_HARD);

	if (!nw_pending_has(pending, NW_CLAIMED) || nw_pending_has(pending, NW_LOGGED)) {
		say_still_stuck(&buf->text, incident->cpu, incident->length.ns);
		return;
	}
	analyse(buf, pending);
	say_report(buf);
}

struct nw_report_buffer *nw_alloc_report_buffer(void)
{
	struct nw_report_buffer *buf = nw_alloc(struct_size(buf, stuck, nr_cpu_ids + 1));

	if (buf) {
		buf->text.emit = emit_report;
		buf->text.budget = SIZE_MAX;
	}
	return buf;
}

int nw_drain_setup(void)
{
	all_said = nw_alloc(array_size(nr_cpu_ids, sizeof(*all_said)));
	return all_said ? 0 : -ENOMEM;
}
