// SPDX-License-Identifier: GPL-2.0
/* Lays out a verdict with its stacks as labelled fields. */
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/text.h"
#include "phrases.h"
#include "printer.h"

#define LABEL_WIDTH	11
#define TEXT_WIDTH	67
#define SHOWN_FRAMES	24
#define SHOWN_TASKS	8

static void print_label(FILE *to, const char *label)
{
	fprintf(to, "  %-*s", LABEL_WIDTH, label);
}

/* Escapes @text, and wraps it at spaces. */
static void print_field(FILE *to, const char *label, const char *text)
{
	char *safe = escape(text, "");

	for (const char *at = safe; *at; at += strspn(at, " "), label = "") {
		size_t len = strnlen(at, TEXT_WIDTH + 1);

		if (len > TEXT_WIDTH) {
			const char *space = memrchr(at, ' ', len);

			len = space && space > at ? (size_t)(space - at) : strcspn(at, " ");
		}
		print_label(to, label);
		fprintf(to, "%.*s\n", (int)len, at);
		at += len;
	}
	free(safe);
}

/* A frame's name and module have only the characters of an identifier. */
static void print_stack(struct printer *printer, const char *label, const struct stack *stack)
{
	const char **lines = debuginfo_lines(&printer->debuginfo, stack);
	FILE *to = printer->to;

	for (size_t i = 0; i < stack->count; i++, label = "") {
		const struct frame *frame = &stack->frames[i];

		print_label(to, label);
		if (i == SHOWN_FRAMES && stack->count > SHOWN_FRAMES + 1) {
			fprintf(to, "(%zu more)\n", stack->count - i);
			break;
		}
		fprintf(to, "%s%s", frame->guess ? "? " : "", frame->name);
		if (frame->size)
			fprintf(to, "+0x%x/0x%x", frame->offset, frame->size);
		if (*frame->module)
			fprintf(to, " [%s]", frame->module);
		if (lines[i]) {
			char *line = escape(lines[i], "");

			fprintf(to, " at %s", line);
			free(line);
		}
		fputc('\n', to);
		if (i + 1 == stack->interrupted && i + 1 < stack->count)
			print_field(to, "", "-- which interrupted --");
	}
	free(lines);
}

static void print_headline(FILE *to, const struct incident *incident)
{
	char *file = escape(incident->at.file, "");

	fputs(kind_words[incident->kind].title, to);
	if (incident->cpu != UNKNOWN)
		fprintf(to, " on cpu %d", incident->cpu);
	if (incident->ms != UNKNOWN)
		fprintf(to, ", %s %lld ms", incident->ended_before ? "over after" : "at least",
			incident->ms);
	if (incident->reports > 1)
		fprintf(to, ", reported %u times", incident->reports);
	fprintf(to, " (%s:%lu)\n", file, incident->at.line);
	free(file);
}

static void print_evidence(FILE *to, const struct verdict *verdict, const char *evidence)
{
	const struct own_report *report = &verdict->incident->report;
	char *text = xasprintf("%s%s%s%s", confidence_name(verdict->confidence),
			       report->revised ? ", learned after the report" : "",
			       *evidence ? "; " : "", evidence);

	print_field(to, "evidence:", text);
	free(text);
}

static void say_others(FILE *to, const struct verdict *verdict)
{
	const char *lead = "";

	for (enum nw_log_kind kind = 0; kind < ARRAY_SIZE(kind_words); kind++) {
		struct cpulist cpus = {};
		unsigned int count = 0, on_cpus = 0, tasks = 0;

		for (const struct verdict *other = verdict; (other = other->next);) {
			const struct incident *incident = other->incident;

			if (incident->kind != kind)
				continue;
			if (!count++)
				fprintf(to, "%s%s", lead, kind_words[kind].words);
			lead = "; ";
			if (incident->cpu != UNKNOWN) {
				cpulist_add(&cpus, incident->cpu);
				on_cpus++;
			} else if (incident->dump->pid != UNKNOWN && tasks++ < SHOWN_TASKS) {
				fprintf(to, "%s %s (pid %d)", tasks > 1 ? "," : "",
					incident->dump->comm, incident->dump->pid);
			}
		}
		if (tasks > SHOWN_TASKS)
			fprintf(to, " and %u more", tasks - SHOWN_TASKS);
		if (on_cpus) {
			fputs(" on cpu ", to);
			cpulist_print(to, &cpus);
		}
	}
}

/* The later reports of the same cause. */
static void print_others(FILE *to, const struct verdict *verdict)
{
	char *text = verdict->next ? compose(say_others, verdict) : NULL;

	print_field(to, "also:", text ?: "");
	free(text);
}

void print_as_text(struct printer *printer, const struct verdict *verdict,
		   const struct summary *summary)
{
	const struct incident *incident = verdict->incident;
	const struct dump *dump = incident->dump;
	FILE *to = printer->to;

	if (printer->count)
		fputc('\n', to);
	print_headline(to, incident);
	print_field(to, "host:", incident->at.host);
	if (dump->pid != UNKNOWN) {
		char *task = xasprintf("%s%spid %d", dump->comm, *dump->comm ? ", " : "",
				       dump->pid);

		print_field(to, "task:", task);
		free(task);
	}
	print_field(to, "doing:", summary->doing);
	print_field(to, "role:", summary->role);
	if (summary->has_victims) {
		print_label(to, "victims:");
		fputs("cpu ", to);
		cpulist_print(to, &summary->victims);
		fputc('\n', to);
	}
	print_others(to, verdict);
	print_field(to, "cause:", summary->cause);
	print_evidence(to, verdict, summary->evidence);
	print_field(to, "next:", summary->advice);
	print_field(to, "signature:", summary->signature);
	if (verdict->partial)
		print_field(to, "note:", "more reports came at once than can be judged together, so victims and the culprit may be in another part");
	for (size_t i = 0; i < incident->report.nr_details; i++)
		print_field(to, i ? "" : "report:", incident->report.details[i]);
	print_field(to, "", incident->report.more_details ? "(the log has more)" : "");
	print_stack(printer, "stack:", &dump->stack);
	if (verdict->culprit_dump && verdict->culprit_dump != dump)
		print_stack(printer, "culprit's:", &verdict->culprit_dump->stack);
}

static void print_crash(FILE *to, const struct crash *crash)
{
	char *file = escape(crash->at.file, ""), *host = escape(crash->at.host, "");
	char *reason = escape(crash->reason ?: "", "");

	if (crash->reason)
		fprintf(to, "  a panic: %s", reason);
	else
		fprintf(to, "  an oops%s%s", *crash->function.name ? " in " : "",
			crash->function.name);
	if (*crash->function.module)
		fprintf(to, " [%s]", crash->function.module);
	fprintf(to, "%s%s (%s:%lu)\n", *host ? ", on " : "", host, file, crash->at.line);
	free(reason);
	free(host);
	free(file);
}

void print_end_of_text(struct printer *printer, size_t kept)
{
	FILE *to = printer->to;

	if (!kept && !printer->count)
		fputs("No incident in this log: it reports no lockup, stall, hung task, oops or panic.\n"
		      "If the machine hung, its report may not have reached the disk. There, run\n"
		      "nmiwatch last, which also looks in pstore and says how to capture the next.\n",
		      to);
	if (!kept)
		return;
	fputs(printer->count ? "\nThe kernel also crashed:\n" :
	      "This log reports no lockup, stall or hung task, but the kernel crashed:\n", to);
	for (size_t i = 0; i < kept; i++)
		print_crash(to, &printer->crashes[i]);
	if (printer->nr_crashes > kept)
		fprintf(to, "  and %zu more\n", printer->nr_crashes - kept);
}
