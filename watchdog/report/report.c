// SPDX-License-Identifier: GPL-2.0
/* The report, from its headline to its trace. Monitors match it: see Documentation/report.rst. */
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "arch/dump.h"
#include "cause.h"
#include "others.h"
#include "report.h"
#include "samples.h"
#include "watchdog/incident/symbol.h"
#include "watchdog/snapshot/diagnose.h"

/* What a deep trace must leave for the lines after it, and for the other CPUs. */
#define PROFILE_BYTES	1000
#define OTHERS_BYTES	1800
#define LAST_LINE_BYTES	80

/* What the trace gets in any case. */
#define TRACE_BYTES	800

#define MODULES_PER_LINE_BYTES 600

static void add_hog(struct nw_text *text, enum nw_loop_kind loop, unsigned int cpu, u64 ms)
{
	if (loop == NW_LOOP_READER)
		nw_add(text, "nmiwatch: cpu %u runs a task that has been in one RCU read-side section for %llu ms",
		       cpu, ms);
	else if (loop == NW_LOOP_SOFTIRQ)
		nw_add(text, "nmiwatch: cpu %u has had softirq work for %llu ms without a break",
		       cpu, ms);
	else
		nw_add(text, "nmiwatch: cpu %u in the kernel for %llu ms with interrupts on and no context switch",
		       cpu, ms);
}

static void say_headline(struct nw_text *text, const struct nw_report *report)
{
	const struct nw_incident *incident = report->incident;
	u64 ms = nw_ms(incident->length.ns);
	unsigned int cpu = incident->cpu;

	if (incident->kind == NW_KIND_STORM) {
		nw_line(text, "nmiwatch: interrupt storm on cpu %u", cpu);
		nw_add(text, "nmiwatch: cpu %u in hard interrupts for %llu ms with no context switch",
		       cpu, ms);
	} else if (incident->kind == NW_KIND_HOG) {
		nw_line(text, "nmiwatch: hog on cpu %u", cpu);
		add_hog(text, incident->loop, cpu, ms);
	} else if (nw_is_early(incident)) {
		nw_line(text, "nmiwatch: early report on cpu %u", cpu);
		nw_add(text, "nmiwatch: cpu %u stalled so far for %llu ms with interrupts off",
		       cpu, ms);
	} else if (!nw_is_lockup(incident)) {
		nw_line(text, "nmiwatch: long excused stall on cpu %u", cpu);
		nw_add(text, "nmiwatch: cpu %u excused for %llu ms with interrupts off", cpu, ms);
	} else {
		if (report->shadow)
			nw_line(text, "nmiwatch: shadow report on cpu %u", cpu);
		else
			nw_line(text, "NMI watchdog: Watchdog detected hard LOCKUP on cpu %u", cpu);
		nw_add(text, "nmiwatch: cpu %u stuck for %llu ms with interrupts off", cpu, ms);
	}
	nw_line(text, " (threshold %llu ms, source %s)", nw_ms(report->thresh_ns), report->source);
}

/* The queue's name is out of a module's reach, but its function is on the stack. */
static noinline_for_stack void say_workqueue(struct nw_text *text, const struct nw_sample *sample)
{
	struct nw_walk walk = { sample->frames, sample->nr_frames };

	for (u64 callee = 0; nw_walk_next(&walk); callee = walk.symbol.address) {
		if (walk.symbol.role == NW_ROLE_WORKER && callee) {
			nw_add(text, "Workqueue: - ");
			nw_add_function(text, callee);
			nw_end_line(text);
			return;
		}
	}
}

/* Returns those that did not fit on the line. */
static const char *say_modules(struct nw_text *text, const char *title, const char *modules)
{
	const char *rest = strchrnul(modules + strnlen(modules, MODULES_PER_LINE_BYTES), ' ');

	nw_line(text, "%s:%.*s", title, (int)(rest - modules), modules);
	return rest;
}

/* Returns the modules that are left for the end of the report. */
static const char *say_task_and_machine(struct nw_text *text, const struct nw_report *report)
{
	const struct nw_incident *incident = report->incident;
	const struct nw_machine *machine = &report->machine;
	const char *modules;

	nw_add(text, "CPU: %u PID: %u Comm: ", incident->cpu, incident->tid);
	nw_add_comm(text, incident->comm);
	nw_line(text, " %s", machine->taint);
	if (*machine->hardware)
		nw_line(text, "Hardware name: %s", machine->hardware);
	if (report->regs)
		say_workqueue(text, report->sample);
	modules = say_modules(text, "Modules linked in", machine->modules);
	for (int i = 0; report->regs && nw_format_regs(report->regs, i, text->line, NW_SYMBOL_LEN);
	     i++) {
		text->len = strlen(text->line);
		nw_end_line(text);
	}
	if (*machine->code)
		nw_line(text, "Code:%s", machine->code);
	return modules;
}

static void say_stack(struct nw_text *text, const struct nw_sample *sample, size_t room)
{
	if (!nw_say_frames(text, sample->frames, min_t(u8, sample->nr_frames, NMIWATCH_MAX_STACK),
			   room))
		nw_line(text, " (cut short for room)");
	else if (sample->flags & NMIWATCH_SAMPLE_TRUNCATED)
		nw_line(text, " (cut short by max_stack)");
	else if (sample->context == NMIWATCH_CONTEXT_USER)
		nw_line(text, " (in user space)");
}

static void say_age(struct nw_text *text, unsigned int cpu, const struct nw_sample *sample, u64 now)
{
	nw_add(text, "nmiwatch: cpu %u, %llu ms ago: pid %u (", cpu,
	       nw_ms(now - min(now, sample->time_ns)), sample->tid);
	nw_add_comm(text, sample->comm);
	nw_line(text, ")");
}

void nw_say_sample(struct nw_text *text, unsigned int cpu, const struct nw_sample *sample, u64 now)
{
	say_age(text, cpu, sample, now);
	say_stack(text, sample, SIZE_MAX);
}

static void say_trace(struct nw_text *text, const struct nw_report *report)
{
	const struct nw_analysis *analysis = &report->analysis;
	const struct nw_stuck *subject = nw_stuck_of(analysis->subject);
	bool alone = analysis->graph.cpus.count == 1 && !analysis->graph.locks;
	size_t taken = text->used + PROFILE_BYTES + (alone ? 0 : OTHERS_BYTES);

	nw_line(text, "Call Trace:");
	if (subject->node.live.from_memory) {
		nw_say_frames(text, subject->stack.frames, subject->stack.nr_frames, TRACE_BYTES);
		nw_line(text, NW_FROM_MEMORY);
		return;
	}
	if (!report->regs) {
		nw_line(text, " (no live stack: no NMI reaches this CPU; it is stuck, or its host is not running it)");
		if (!report->sample->time_ns)
			return;
		say_age(text, subject->node.cpu, report->sample, analysis->now);
	}
	say_stack(text, report->sample,
		  max_t(size_t, TRACE_BYTES, text->budget - min(taken, text->budget)));
}

static void say_verdict(struct nw_text *text, const struct nw_report *report)
{
	const struct nw_complaint *complaint = &report->analysis.complaint;

	nw_say_cause(text, &report->finding);
	if (!report->finding.complaint)
		return;
	nw_add(text, "nmiwatch: the kernel said earlier: ");
	nw_add_escaped(text, complaint->text, sizeof(complaint->text), "");
	nw_end_line(text);
}

void nw_say_later_verdict(struct nw_text *text, const struct nw_report *report)
{
	nw_line(text, "nmiwatch: later verdict on cpu %d", report->finding.chain[0].cpu);
	say_verdict(text, report);
}

void nw_say_report(struct nw_text *text, const struct nw_report *report)
{
	const struct nw_node *subject = report->analysis.subject;
	const struct nw_machine *machine = &report->machine;
	unsigned int dropped;
	const char *modules;

	text->used = 0;
	text->budget = NW_REPORT_BYTES - LAST_LINE_BYTES;
	say_headline(text, report);
	nw_add(text, "nmiwatch: kind: ");
	nw_add_symptom(text, &subject->diagnosis, subject->masked);
	nw_end_line(text);
	say_verdict(text, report);
	if (machine->repeats) {
		nw_add(text, "nmiwatch: most repeated message, %u of the last %u: ",
		       machine->repeats, machine->nr_messages);
		nw_add_escaped(text, machine->message, sizeof(machine->message), "");
		nw_end_line(text);
	}
	modules = say_task_and_machine(text, report);
	say_trace(text, report);
	nw_say_samples(text, report->incident, report->samples, subject->diagnosis.place);
	nw_say_others(text, &report->analysis, min(report->thresh_ns, report->incident->length.ns));
	while (*modules)
		modules = say_modules(text, "nmiwatch: more modules", modules);

	dropped = text->dropped;
	text->dropped = 0;
	text->budget = SIZE_MAX;
	if (dropped)
		nw_line(text, "nmiwatch: %u more lines are left out", dropped);
}

void nw_say_stall(struct nw_text *text, const struct nw_incident *incident,
		  const struct nw_profile *profile)
{
	struct nw_diagnosis diagnosis = nw_diagnose_incident(incident, profile);

	nw_add(text, "nmiwatch: cpu %u stalled for %llu ms with interrupts off%s: pid %u (",
	       incident->cpu, nw_ms(incident->length.ns),
	       incident->excused ? ", excused" : "", incident->tid);
	nw_add_comm(text, incident->comm);
	nw_add(text, "), ");
	nw_add_symptom(text, &diagnosis, true);
	nw_end_line(text);
	nw_say_counts(text, incident, profile);
}
