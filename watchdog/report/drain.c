// SPDX-License-Identifier: GPL-2.0
/*
 * Turning what is pending into lines of the log. Whoever printer.c has chosen runs this.
 *
 * One cause makes one report. A CPU that a report has dealt with, or that joins the
 * waiters in it, is folded into that: it gets a mention, while there is room for one. If it is
 * stuck for another cause, it also gets a verdict.
 *
 * An analysis looks at every CPU. Apart from that, the work is only on those that have posted.
 */
#include "buffer.h"
#include "causes.h"
#include "clock.h"
#include "copy.h"
#include "drain.h"
#include "findings.h"
#include "history.h"
#include "later.h"
#include "log.h"
#include "memory.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/snapshot/conclude.h"

/* After a report, how many lines may mention the CPUs folded into it, and their ends. */
#define MENTION_LINES	4
#define END_LINES	32

/* And how many further causes among them may get a verdict, if each has this much of its room. */
#define MAX_CAUSES	4
#define VERDICT_BYTES	1200

#define SILENT_LINES	8
#define STORM_REST_NS	(60ULL * NSEC_PER_SEC)

/* What has been said of one pending report. */
struct said {
	u64 id;		/* its entry in the incident log, or zero */
	bool folded;	/* it got no report of its own */
};

/* The printer writes these, with no lock. With a stand-in beside it, a line may be miscounted. */
static struct said (*all_said)[NW_SEVERITIES];
static unsigned int mentions_left, ends_left;
static u64 told_causes[1 + MAX_CAUSES];
static unsigned int nr_told;
static size_t bytes_told;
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

/* A number that is the same for all CPUs that are stuck for one cause. */
static u64 cause_of(const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);

	return finding->confidence ? finding->culprit_cpu : last->address ?: last->cpu;
}

static bool is_worth_telling(const struct nw_finding *finding)
{
	unsigned int count = READ_ONCE(nr_told);

	if (count > MAX_CAUSES || READ_ONCE(bytes_told) + VERDICT_BYTES > NW_REPORT_BYTES ||
	    finding->doubt == NW_DOUBT_SILENT)
		return false;
	while (count--) {
		if (READ_ONCE(told_causes[count]) == cause_of(finding))
			return false;
	}
	return true;
}

/* @bytes have gone on that. With @first, a new report has begun. */
static void note_told(const struct nw_finding *finding, size_t bytes, bool first)
{
	unsigned int count = first ? 0 : READ_ONCE(nr_told) % ARRAY_SIZE(told_causes);

	WRITE_ONCE(told_causes[count], cause_of(finding));
	WRITE_ONCE(nr_told, count + 1);
	WRITE_ONCE(bytes_told, bytes + (first ? 0 : READ_ONCE(bytes_told)));
}

static void say_other_cause(struct nw_report_buffer *buf)
{
	buf->text.used = 0;
	nw_say_later_verdict(&buf->text, &buf->report);
	note_told(&buf->report.finding, buf->text.used, false);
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
	note_told(&report->finding, buf->text.used, true);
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

static u64 add_to_log(const struct nw_pending *pending, const struct nw_finding *finding)
{
	const struct nw_profile *profile = &pending->samples.profile;
	const struct nw_incident *incident = &pending->incident;

	nw_count_verdict(nw_kind_name(incident->kind, nw_is_lockup(incident)),
			 nw_confidence_name(finding->confidence), finding->culprit);
	if (nw_is_rate_limited(incident))
		return nw_incident_log_add(incident, profile, finding, false);
	return nw_incident_log_add_lockup(incident, profile, finding);
}

/* For a storm or a stall that is no lockup. */
static void report_unless_limited(struct nw_report_buffer *buf, const struct nw_pending *pending,
				  struct said *said)
{
	const struct nw_incident *incident = &pending->incident;
	const struct nw_kept_finding *kept = nw_finding_on(incident);
	struct nw_report *report = &buf->report;

	said->folded = !passes_rate_limit(pending);
	if (said->folded && kept) {
		said->id = add_to_log(pending, &kept->finding);
	} else if (said->folded && incident->kind == NW_KIND_STORM) {
		nw_conclude_alone(&report->finding, incident, &pending->samples.profile);
		said->id = add_to_log(pending, &report->finding);
	} else {
		nw_analyse_pending(buf, pending);
		said->id = add_to_log(pending, &report->finding);
		if (!said->folded)
			say_report(buf);
		nw_keep_findings(report, said->folded);
	}
}

static void report_or_fold(struct nw_report_buffer *buf, const struct nw_pending *pending,
			   struct said *said)
{
	const struct nw_kept_finding *kept = nw_finding_on(&pending->incident);
	bool dealt_with = kept && READ_ONCE(kept->dealt_with), told = true;
	struct nw_report *report = &buf->report;

	if (dealt_with && !is_worth_telling(&kept->finding)) {
		report->finding = kept->finding;
		said->id = add_to_log(pending, &report->finding);
		said->folded = true;
		told = false;
	} else {
		nw_analyse_pending(buf, pending);
		said->id = add_to_log(pending, &report->finding);
		said->folded = dealt_with || nw_has_reported_peer(&report->analysis);
		if (!said->folded)
			say_report(buf);
		else if (dealt_with && is_worth_telling(&report->finding))
			say_other_cause(buf);
		else
			told = false;
		/* It uses up a turn all the same, or every CPU could get an analysis. */
		if (dealt_with && !told)
			note_told(&report->finding, 0, false);
		nw_keep_findings(report, said->folded);
	}
	nw_reconsider_later(pending, said->id, &report->finding, !told);
	if (said->folded)
		__cpumask_set_cpu(pending->cpu, &buf->folded);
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
		struct nw_pending *pending = nw_pending(cpu, severity);

		if (!nw_pending_take(pending, NW_DUE_REPORT))
			continue;
		if (nw_is_rate_limited(&pending->incident))
			report_unless_limited(buf, pending, &all_said[cpu][severity]);
		else
			report_or_fold(buf, pending, &all_said[cpu][severity]);
		nw_pending_set_logged(pending);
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
	nw_note_end(pending, said->id);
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
	nw_reconsider(buf);
}

void nw_say_last_words(struct nw_report_buffer *buf, const struct nw_incident *incident)
{
	const struct nw_pending *pending = nw_pending(incident->cpu, NW_HARD);

	if (!nw_pending_has(pending, NW_CLAIMED) || nw_pending_has(pending, NW_LOGGED)) {
		nw_say_copy_if_lost(&pending->incident);
		say_still_stuck(&buf->text, incident->cpu, incident->length.ns);
		return;
	}
	nw_analyse_pending(buf, pending);
	say_report(buf);
}

struct nw_report_buffer *nw_alloc_report_buffer(void)
{
	struct nw_report_buffer *buf = nw_alloc_buffer();

	if (buf) {
		buf->text.emit = emit_report;
		buf->text.budget = SIZE_MAX;
	}
	return buf;
}

int nw_drain_setup(void)
{
	all_said = nw_alloc(array_size(nr_cpu_ids, sizeof(*all_said)));
	return all_said ? nw_findings_setup() : -ENOMEM;
}
