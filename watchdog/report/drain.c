// SPDX-License-Identifier: GPL-2.0
/*
 * Turning what is pending into lines of the log. Whoever printer.c has chosen runs this.
 *
 * One cause makes one report. A CPU that a report has dealt with, or that joins the
 * waiters in it, is folded into that: it gets a mention, while there is room for one.
 *
 * An analysis looks at every CPU, so what it finds of each is kept, and spares that CPU's own
 * report another. Apart from that, the work is only on the CPUs that have posted something.
 */
#include "causes.h"
#include "copy.h"
#include "drain.h"
#include "history.h"
#include "log.h"
#include "memory.h"
#include "others.h"
#include "report.h"
#include "watchdog/detect/check.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/detect/silence.h"
#include "watchdog/incident/incident_log.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/snapshot/collect.h"
#include "watchdog/snapshot/diagnose.h"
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
		union nw_collect_scratch scratch;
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
};

/* What the analyses have found of a CPU's latest incident of one kind. */
struct finding {
	u64 start_ns;		/* of that incident */
	u64 culprit;		/* the guilty function, or zero */
	bool dealt_with;	/* a report covers it */
};

/* The printer writes these, with no lock. With a stand-in beside it, a line may be miscounted. */
static struct said (*all_said)[NW_SEVERITIES];
static struct finding (*findings)[NW_KINDS];
static unsigned int mentions_left, ends_left;
static u64 next_storm_ns, next_overlong_ns;

/* The least severe level that every distribution's "quiet" lets through. */
static void emit_report(struct nw_text *text, const char *line)
{
	nw_printk(KERN_CRIT "%s\n", line);
	nw_copy_line(line);
}

static void emit_warning(struct nw_text *text, const char *line)
{
	nw_printk(KERN_WARNING "%s\n", line);
}

/* NULL if no analysis has come across that incident. */
static const struct finding *finding_on(unsigned int cpu, enum nw_kind kind, u64 start_ns)
{
	const struct finding *finding = &findings[cpu][kind];

	return READ_ONCE(finding->start_ns) == start_ns ? finding : NULL;
}

static bool is_dealt_with(const struct finding *finding)
{
	return finding && READ_ONCE(finding->dealt_with);
}

static void note(unsigned int cpu, enum nw_kind kind, u64 start_ns, u64 culprit, bool dealt_with)
{
	struct finding *finding = &findings[cpu][kind];

	if (!dealt_with && is_dealt_with(finding_on(cpu, kind, start_ns)))
		return;
	WRITE_ONCE(finding->culprit, culprit);
	WRITE_ONCE(finding->dealt_with, dealt_with);
	WRITE_ONCE(finding->start_ns, start_ns);
}

static bool waits_alike(const struct nw_node *subject, const struct nw_node *node)
{
	if (subject->edge.lock)
		return node->edge.lock == subject->edge.lock;
	return subject->diagnosis.symptom == NW_SYMPTOM_CALL &&
	       node->diagnosis.symptom == NW_SYMPTOM_CALL;
}

/* Monitors wait for a hard lockup's headline, which a hog's report cannot stand in for. */
static bool can_stand_in(const struct nw_node *node, const struct nw_node *other)
{
	return node->masked || !other->masked;
}

static bool has_reported_peer(const struct nw_analysis *analysis)
{
	const struct nw_node *subject = analysis->subject, *node;

	for (node = analysis->graph.cpus.first; node; node = node->next) {
		const struct nw_stuck *stuck = nw_stuck_of(node);

		if (waits_alike(subject, node) && can_stand_in(node, subject) &&
		    is_dealt_with(finding_on(node->cpu, stuck->kind, stuck->start_ns)))
			return true;
	}
	return false;
}

/* Storms and stalls that are no lockups stand alone, so their reports stand in for no other. */
static bool is_rate_limited(const struct nw_incident *incident)
{
	return !nw_is_lockup(incident) && incident->kind != NW_KIND_HOG;
}

static void keep_findings(const struct nw_report *report, bool folded)
{
	const struct nw_analysis *analysis = &report->analysis;
	const struct nw_node *subject = analysis->subject, *node;
	bool limited = is_rate_limited(report->incident);

	for (node = analysis->graph.cpus.first; node; node = node->next) {
		const struct nw_incident *silence = nw_incident(node->cpu, NW_KIND_SILENCE);
		const struct nw_stuck *stuck = nw_stuck_of(node);
		struct nw_cause cause;
		bool dealt_with;

		if (!nw_is_in_report(analysis, node, report->thresh_ns))
			continue;
		dealt_with = !limited && can_stand_in(subject, node) &&
			     (!folded || node == subject || waits_alike(subject, node));
		nw_find_cause(&analysis->graph, node, &cause);
		note(node->cpu, stuck->kind, stuck->start_ns, cause.function, dealt_with);
		/* Where its NMIs have stopped, it is the silence that becomes the lockup. */
		if (stuck->kind == NW_KIND_STALL && !analysis->late && nw_is_silent(node->cpu))
			note(node->cpu, NW_KIND_SILENCE, READ_ONCE(silence->start_ns),
			     cause.function, dealt_with);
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
	nw_collect(&report->analysis, pending, buf->stuck, &buf->scratch);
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
	if (last->diagnosis.symptom == NW_SYMPTOM_CONSOLE) {
		nw_find_flood(&report->machine, &buf->flood);
		nw_copy_begin(report->incident);
	}
	nw_say_report(&buf->text, report);
	nw_copy_end();
	if (nw_is_lockup(report->incident) && READ_ONCE(nw_all_cpu_backtrace))
		say_every_cpu(buf);
	WRITE_ONCE(mentions_left, MENTION_LINES);
	WRITE_ONCE(ends_left, END_LINES);
}

static bool passes_rate_limit(const struct nw_pending *pending)
{
	bool storm = pending->incident.kind == NW_KIND_STORM;
	bool early = nw_is_early(&pending->incident);
	u64 *next_ns = storm ? &next_storm_ns : &next_overlong_ns;

	if (nw_now() < READ_ONCE(*next_ns))
		return false;
	WRITE_ONCE(*next_ns, nw_now() + (storm ? STORM_REST_NS : early ? NW_EARLY_NS :
							  pending->thresh_ns / 2));
	return true;
}

/* As "nmiwatch incidents" groups them. */
static struct nw_signature signature_of(const struct nw_pending *pending, u64 culprit)
{
	struct nw_diagnosis blamed = { .symptom = NW_SYMPTOM_SPIN, .place = culprit };

	if (!culprit)
		blamed = nw_diagnose_incident(&pending->incident, &pending->samples.profile);
	return (struct nw_signature) {
		.function = nw_function_start(blamed.place),
		.symptom = nw_is_at_fault(blamed.symptom) ? NW_SYMPTOM_SPIN : blamed.symptom,
	};
}

static u64 add_to_log(const struct nw_pending *pending, u64 culprit)
{
	const struct nw_profile *profile = &pending->samples.profile;

	nw_count_verdict(nw_kind_name(pending->incident.kind, nw_is_lockup(&pending->incident)),
			 culprit ? "likely" : "unknown", culprit);
	if (is_rate_limited(&pending->incident))
		return nw_incident_log_add(&pending->incident, profile, culprit, false);
	return nw_incident_log_add_lockup(&pending->incident, profile, culprit,
					  signature_of(pending, culprit));
}

static void report_or_fold(struct nw_report_buffer *buf, struct nw_pending *pending,
			   struct said *said)
{
	const struct nw_incident *incident = &pending->incident;
	const struct finding *found = finding_on(incident->cpu, incident->kind, incident->start_ns);
	bool limited = is_rate_limited(incident);
	struct nw_report *report = &buf->report;

	said->folded = limited ? !passes_rate_limit(pending) : is_dealt_with(found);
	/* A storm's culprit is its own handler, which the log finds by itself. */
	if (said->folded && (found || incident->kind == NW_KIND_STORM)) {
		said->id = add_to_log(pending, found ? READ_ONCE(found->culprit) : 0);
	} else {
		analyse(buf, pending);
		said->id = add_to_log(pending, report->analysis.cause.function);
		if (!limited)
			said->folded = has_reported_peer(&report->analysis);
		if (!said->folded)
			say_report(buf);
		keep_findings(report, said->folded);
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

	for_each_cpu(cpu, nw_posters()) {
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

	for_each_cpu(cpu, nw_posters()) {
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
	/* Pairs with the barrier in post(). */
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
	nw_say_copy_if_lost(&pending->incident);
	nw_incident_log_update(said->id, &pending->latest, true);
	if (!said->folded || ((hard || kind == NW_KIND_HOG) && take(&ends_left)))
		nw_line(text, "nmiwatch: cpu %u %s after %llu ms", cpu,
			hard ? "recovered" : kind == NW_KIND_HOG ? "hog ended" :
			kind == NW_KIND_STORM ? "storm ended" :
			nw_is_early(&pending->incident) ? "stall ended" : "excused stall ended",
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
	for_each_cpu(cpu, nw_posters()) {
		say_progress(&buf->text, cpu, NW_HARD);
		say_progress(&buf->text, cpu, NW_SOFT);
		say_stall(buf, nw_take_line(cpu));
		nw_pending_done(cpu);
	}
}

void nw_say_last_words(struct nw_report_buffer *buf, const struct nw_incident *incident)
{
	const struct nw_pending *pending = nw_pending(incident->cpu, NW_HARD);

	if (!nw_pending_has(pending, NW_CLAIMED) || nw_pending_has(pending, NW_LOGGED)) {
		nw_say_copy_if_lost(&pending->incident);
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
	findings = nw_alloc(array_size(nr_cpu_ids, sizeof(*findings)));
	return all_said && findings ? 0 : -ENOMEM;
}
