// SPDX-License-Identifier: GPL-2.0
/*
 * Turning the notices that are due into lines of the log.
 *
 * One cause makes one report. A CPU that a report has dealt with, or that joins the
 * waiters in it, is folded into that: it gets a mention, while there is room for one.
 */
#include <linux/slab.h>

#include "watchdog/incident/incident_log.h"
#include "log.h"
#include "watchdog/watchdog.h"

/* After a report, how many lines may mention the CPUs folded into it, and their ends. */
#define MENTION_LINES	4
#define END_LINES	32

#define SILENT_LINES	8
#define STORM_REST_NS	(60ULL * NSEC_PER_SEC)

/* All that printing needs, which is too much for a stack. */
struct nw_desk {
	struct nw_text text;
	struct nw_report report;
	struct nw_scene scene;
	struct nw_suspect oops;
	struct cpumask folded;
	union {
		struct nw_look look;
		struct nw_flood flood;
		struct nw_sample sample;
		struct nw_case stall;
	};
	struct nw_suspect suspects[];
};

/* Two printers at once are an emergency, in which a line more or less does not matter. */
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

struct nw_desk *nw_desk_create(void)
{
	struct nw_desk *desk = kvzalloc(struct_size(desk, suspects, nr_cpu_ids), GFP_KERNEL);

	if (desk) {
		desk->text.emit = emit_report;
		desk->text.budget = SIZE_MAX;
		desk->scene.suspects = desk->suspects;
	}
	return desk;
}

void nw_desk_destroy(struct nw_desk *desk)
{
	kvfree(desk);
}

static struct nw_notice *notice_of(unsigned int cpu, bool hard)
{
	return hard ? nw_watch(cpu)->hard : nw_watch(cpu)->soft;
}

static bool was_told(const struct nw_suspect *s)
{
	return READ_ONCE(notice_of(s->cpu, s->masked)->told_ns) == s->start_ns;
}

/* Monitors wait for a hard lockup's headline, which a hog's report cannot stand in for. */
static bool has_told_peer(const struct nw_scene *scene, const struct nw_suspect *subject)
{
	for (unsigned int i = 0; i < scene->nr_suspects; i++) {
		const struct nw_suspect *s = &scene->suspects[i];
		bool peer = subject->group ? s->group == subject->group :
					     subject->diagnosis.symptom == NW_SYMPTOM_CALL &&
					     s->diagnosis.symptom == NW_SYMPTOM_CALL;

		if (peer && (s->masked || !subject->masked) && was_told(s))
			return true;
	}
	return false;
}

static void mark_told(const struct nw_report *report, bool folded)
{
	const struct nw_suspect *subject = report->subject;

	for (unsigned int i = 0; i < report->scene->nr_suspects; i++) {
		const struct nw_suspect *s = &report->scene->suspects[i];
		bool told = folded ? s == subject || (s->group && s->group == subject->group) :
				     nw_is_in_report(report, s);
		struct nw_notice *notice = notice_of(s->cpu, s->masked);
		struct nw_cause cause;

		if (!told || (s->masked && !subject->masked))
			continue;
		nw_find_cause(report->scene, s, &cause);
		WRITE_ONCE(notice->culprit, cause.function);
		WRITE_ONCE(notice->told_ns, s->start_ns);
	}
}

static void investigate(struct nw_desk *desk, struct nw_notice *notice)
{
	const struct nw_finding *finding = &notice->finding;
	bool late = test_bit(NW_DUE_END, &notice->bits);
	struct nw_report *report = &desk->report;

	report->c = &finding->c;
	report->thresh_ns = finding->thresh_ns;
	report->source = nw_source_name(finding->source);
	report->shadow = READ_ONCE(nw_shadow);
	report->sample = &finding->sample;
	report->regs = finding->live ? &finding->regs : NULL;
	report->scene = &desk->scene;
	report->subject = nw_survey(&desk->scene, finding, late, &desk->look);
	desk->scene.oops = !late && nw_latest_oops(&desk->oops) ? &desk->oops : NULL;
	nw_blame(&desk->scene);
	nw_find_cause(&desk->scene, report->subject, &report->cause);
}

static void say_every_cpu(struct nw_desk *desk)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		if (cpu == desk->report.subject->cpu)
			continue;
		if (nw_last_pulse_ns(cpu) && nw_history(cpu, 0, &desk->sample))
			nw_say_sample(&desk->text, cpu, &desk->sample, nw_now());
		else
			nw_line(&desk->text, "nmiwatch: cpu %u has no sample: it is not watched",
				cpu);
	}
}

static void say_report(struct nw_desk *desk)
{
	struct nw_report *report = &desk->report;
	const struct nw_suspect *last = report->cause.chain[report->cause.length - 1];

	nw_describe_machine(&report->machine, report->regs);
	if (last->diagnosis.symptom == NW_SYMPTOM_CONSOLE)
		nw_find_flood(&report->machine, &desk->flood);
	nw_say_report(&desk->text, report);
	if (report->c->incident.kind == NW_KIND_LOCKUP && READ_ONCE(nw_all_cpu_backtrace))
		say_every_cpu(desk);
	WRITE_ONCE(mentions_left, MENTION_LINES);
	WRITE_ONCE(ends_left, END_LINES);
}

/* Storms and excused stalls stand alone, so a report on one stands in for no other. */
static bool is_rationed(enum nw_kind kind)
{
	return kind != NW_KIND_LOCKUP && kind != NW_KIND_HOG;
}

static bool take_ration(const struct nw_finding *finding)
{
	bool storm = finding->c.incident.kind == NW_KIND_STORM;
	u64 *next_ns = storm ? &next_storm_ns : &next_overlong_ns;

	if (nw_now() < READ_ONCE(*next_ns))
		return false;
	WRITE_ONCE(*next_ns, nw_now() + (storm ? STORM_REST_NS : finding->thresh_ns / 2));
	return true;
}

static void account_for(struct nw_desk *desk, struct nw_notice *notice)
{
	const struct nw_case *c = &notice->finding.c;
	bool rationed = is_rationed(c->incident.kind);
	struct nw_report *report = &desk->report;

	notice->folded = !rationed && READ_ONCE(notice->told_ns) == c->incident.start_ns;
	if (notice->folded) {
		notice->id = nw_archive(&c->incident, &c->tally, READ_ONCE(notice->culprit), false);
	} else {
		investigate(desk, notice);
		notice->id = nw_archive(&c->incident, &c->tally, report->cause.function, false);
		notice->folded = rationed ? !take_ration(&notice->finding) :
					    has_told_peer(&desk->scene, report->subject);
		if (!notice->folded)
			say_report(desk);
		if (!rationed)
			mark_told(report, notice->folded);
	}
	if (notice->folded && !rationed)
		__cpumask_set_cpu(c->incident.cpu, &desk->folded);
	set_bit(NW_LOGGED, &notice->bits);
}

static void mention(struct nw_desk *desk, const char *what)
{
	struct nw_cpu_list list = {};
	unsigned int cpu;

	if (cpumask_empty(&desk->folded))
		return;
	nw_add(&desk->text, "nmiwatch: also %s: ", what);
	for_each_cpu(cpu, &desk->folded)
		nw_add_cpu(&desk->text, &list, cpu);
	nw_end_cpus(&desk->text, &list);
	nw_end_line(&desk->text);
	cpumask_clear(&desk->folded);
}

static bool take(unsigned int *left)
{
	unsigned int count = READ_ONCE(*left);

	if (count)
		WRITE_ONCE(*left, count - 1);
	return count;
}

static void say_reports(struct nw_desk *desk, bool hard)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (test_and_clear_bit(NW_DUE_REPORT, &notice_of(cpu, hard)->bits))
			account_for(desk, notice_of(cpu, hard));
	}
	if (!cpumask_empty(&desk->folded) && take(&mentions_left))
		mention(desk, hard ? "locked up, as reported above" : "hogged, as reported above");
	cpumask_clear(&desk->folded);
}

static void say_silences(struct nw_desk *desk)
{
	unsigned int cpu, left = SILENT_LINES;

	for_each_possible_cpu(cpu) {
		struct nw_notice *notice = nw_watch(cpu)->hard;

		if (!test_and_clear_bit(NW_DUE_SILENT, &notice->bits))
			continue;
		if (take(&left))
			nw_line(&desk->text, "nmiwatch: cpu %u not responding for %llu ms: %s", cpu,
				nw_ms(READ_ONCE(notice->latest.seen_ns)),
				READ_ONCE(notice->absent) ?
				"its host says that it is not running it" :
				"it is stuck with interrupts off, or its host is not running it");
		else
			__cpumask_set_cpu(cpu, &desk->folded);
	}
	mention(desk, "not responding");
}

static void say_still_stuck(struct nw_desk *desk, unsigned int cpu, u64 stuck_ns)
{
	nw_line(&desk->text, "nmiwatch: cpu %u still stuck after %llu ms", cpu, nw_ms(stuck_ns));
}

static void say_end(struct nw_desk *desk, unsigned int cpu, struct nw_notice *notice, bool hard)
{
	enum nw_kind kind = notice->finding.c.incident.kind;

	nw_archive_update(notice->id, &notice->latest, true);
	if (!notice->folded || ((hard || !is_rationed(kind)) && take(&ends_left)))
		nw_line(&desk->text, "nmiwatch: cpu %u %s after %llu ms", cpu,
			hard ? "recovered" : kind == NW_KIND_HOG ? "hog ended" :
			kind == NW_KIND_STORM ? "storm ended" : "excused stall ended",
			nw_ms(notice->latest.seen_ns));
	notice->id = 0;
	notice->folded = false;
}

static void say_progress(struct nw_desk *desk, unsigned int cpu, bool hard)
{
	struct nw_notice *notice = notice_of(cpu, hard);
	/* Pairs with post(). */
	unsigned long bits = smp_load_acquire(&notice->bits);

	/* Neither may overtake what was posted before it, which the next turn will print. */
	if (bits & (BIT(NW_DUE_SILENT) | BIT(NW_DUE_REPORT)))
		return;
	if (bits & BIT(NW_DUE_REMINDER) && test_and_clear_bit(NW_DUE_REMINDER, &notice->bits)) {
		nw_archive_update(notice->id, &notice->latest, false);
		if (!notice->folded)
			say_still_stuck(desk, cpu, READ_ONCE(notice->latest.seen_ns));
	}
	if (bits & BIT(NW_DUE_END)) {
		say_end(desk, cpu, notice, hard);
		clear_bit_unlock(NW_DUE_END, &notice->bits);
	}
}

static void say_stall(struct nw_desk *desk, struct nw_watch *watch)
{
	u64 id = READ_ONCE(watch->stall_id) ? xchg(&watch->stall_id, 0) : 0;

	if (!id || !nw_archive_fetch(id, &desk->stall))
		return;
	desk->text.emit = emit_warning;
	nw_say_stall(&desk->text, &desk->stall);
	desk->text.emit = emit_report;
}

void nw_print_due(struct nw_desk *desk)
{
	unsigned int cpu;

	say_silences(desk);
	say_reports(desk, true);
	say_reports(desk, false);
	for_each_possible_cpu(cpu) {
		say_progress(desk, cpu, true);
		say_progress(desk, cpu, false);
		say_stall(desk, nw_watch(cpu));
	}
}

/* What precedes a panic. */
void nw_print_last_words(struct nw_desk *desk, struct nw_watch *watch, u64 stuck_ns)
{
	struct nw_notice *notice = watch->hard;

	if (!test_bit(NW_CLAIMED, &notice->bits) || test_bit(NW_LOGGED, &notice->bits)) {
		say_still_stuck(desk, watch->cpu, stuck_ns);
		return;
	}
	investigate(desk, notice);
	say_report(desk);
}
