// SPDX-License-Identifier: GPL-2.0
/* The answer comes first, then what it rests on, and last where that is from. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cpulist.h"
#include "text.h"

#define SHOWN_FRAMES	12
#define SHOWN_CPUS	16
#define SHOWN_EARLIER	8

static double seconds(uint64_t us)
{
	return (double)us / 1e6;
}

static void print_span(FILE *to, double span)
{
	if (span < 120)
		fprintf(to, "%.0f s", span > 0 ? span : 0);
	else if (span < 2 * 3600)
		fprintf(to, "%.0f min", span / 60);
	else if (span < 2 * 86400)
		fprintf(to, "%.1f h", span / 3600);
	else
		fprintf(to, "%.1f days", span / 86400);
}

static void print_ending(FILE *to, const struct account *account, bool last)
{
	const char *which = last ? "The last boot" : "An earlier boot";

	if (account->ended == ENDED_CLEAN)
		fprintf(to, "%s ended with a clean shutdown.\n", which);
	else if (account->ended == ENDED_RESET)
		fprintf(to, "%s ended in a reset, with no shutdown.\n", which);
	else if (account->ended == ENDED_PANIC)
		fprintf(to, "%s ended in a panic%s%s\n", which, account->panic ? ": " : ".",
			account->panic ?: "");
	else
		fprintf(to, "%s left nothing that says how it ended.\n", which);
	if (account->boot.source) {
		char *when = format_time(account->boot.end);

		fprintf(to, "It was last seen at %s, after ", when);
		print_span(to, account->boot.end - account->boot.start);
		fprintf(to, "%s%s.\n", account->release ? " of Linux " : "", account->release ?: "");
		free(when);
	}
	if (account->oops)
		fprintf(to, "The kernel had an oops%s%s shortly before.\n",
			*account->oops ? " in " : "", account->oops);
}

static void print_lines(FILE *to, const struct strings *strings)
{
	for (size_t i = 0; i < strings->count; i++)
		fprintf(to, "%s\n", strings->list[i]);
}

static void print_frames(FILE *to, char *const *frames, size_t count)
{
	for (size_t i = 0; i < count && i < SHOWN_FRAMES && frames[i]; i++)
		fprintf(to, "    %s\n", frames[i]);
}

static void print_incident(FILE *to, const struct finding *finding)
{
	const char *comm = finding_text(finding, "comm"), *place = finding_text(finding, "function");

	fputs(finding->what ?: finding_text(finding, "kind"), to);
	if (finding_number(finding, "cpu") >= 0)
		fprintf(to, " on cpu %" PRId64, finding_number(finding, "cpu"));
	if (finding->ms >= 0)
		fprintf(to, ", %s%.1f s", finding->at_end ? "at least " : "",
			(double)(finding->ms - finding->ms % 100) / 1e3);
	if (finding_number(finding, "pid") >= 0)
		fprintf(to, ", pid %" PRId64, finding_number(finding, "pid"));
	if (comm && *comm)
		fprintf(to, " (%s)", comm);
	if (place)
		fprintf(to, ", in %s", place);
}

static bool has_same_cause(const struct finding *a, const struct finding *b)
{
	return b->at_end && !strcmp(finding_text(a, "signature"), finding_text(b, "signature"));
}

static void print_cause(FILE *to, const struct finding *finding, const struct finding *end)
{
	const char *evidence = finding_text(finding, "evidence");

	fputs("\nAt the end: ", to);
	print_incident(to, finding);
	fprintf(to, "\n%s\nevidence: %s%s%s\nsignature: %s\n", finding->cause,
		finding_text(finding, "confidence"), evidence ? "; " : "", evidence ?: "",
		finding_text(finding, "signature"));
	print_frames(to, finding->stack.list, finding->stack.count);
	if (finding->culprit_stack.count)
		fputs("  culprit's stack:\n", to);
	print_frames(to, finding->culprit_stack.list, finding->culprit_stack.count);
	for (const struct finding *other = finding + 1; other < end; other++) {
		if (!has_same_cause(finding, other))
			continue;
		fputs("  also: ", to);
		print_incident(to, other);
		fputc('\n', to);
	}
}

static void print_findings(FILE *to, const struct finding *all, size_t count)
{
	size_t over = 0;

	for (size_t i = 0; i < count; i++) {
		size_t first = 0;

		if (all[i].at_end) {
			while (!has_same_cause(&all[first], &all[i]))
				first++;
			if (first == i)
				print_cause(to, &all[i], all + count);
		} else if (over++ < SHOWN_EARLIER) {
			fputs(over == 1 ? "\nEarlier in that boot:\n  " : "  ", to);
			print_incident(to, &all[i]);
			fprintf(to, ": %s\n", finding_text(&all[i], "signature"));
		}
	}
}

static void print_cpu(FILE *to, const struct cpu_end *cpu, bool has_incident)
{
	const struct cpu_stack *stack = cpu->nr_stacks ? cpu->stacks : NULL;

	fprintf(to, "  cpu %u: %s", cpu->cpu, cpu_state_name(cpu->state));
	if (cpu->stuck_us)
		fprintf(to, " for %.2f s", seconds(cpu->stuck_us));
	if (stack)
		fprintf(to, "; last sample %.2f s before the end, pid %u (%s), %s",
			seconds(stack->before_us), stack->pid, stack->comm, stack->context);
	fputc('\n', to);
	if (stack && !has_incident)
		print_frames(to, stack->frames, SIZE_MAX);
}

static bool has_incident(const struct account *account, unsigned int cpu)
{
	for (size_t i = 0; i < account->nr_findings && account->findings[i].at_end; i++) {
		if (finding_number(&account->findings[i], "cpu") == cpu)
			return true;
	}
	return false;
}

/* The worst come first, each with its stack. The rest are only listed. */
static void print_cpus(FILE *to, const struct account *account)
{
	size_t shown = 0;

	fputs("\nCPUs at the end:\n", to);
	for (int state = CPU_LOST; state >= CPU_OFF; state--) {
		struct cpulist rest = {};
		uint64_t longest_us = 0;
		bool any = false;

		for (const struct cpu_end *cpu = account->cpus;
		     cpu < account->cpus + account->nr_cpus; cpu++) {
			if ((int)cpu->state != state)
				continue;
			if (state > CPU_IDLE && shown++ < SHOWN_CPUS) {
				print_cpu(to, cpu, has_incident(account, cpu->cpu));
				continue;
			}
			cpulist_add(&rest, cpu->cpu);
			any = true;
			if (cpu->alive_before_us > longest_us)
				longest_us = cpu->alive_before_us;
		}
		if (!any)
			continue;
		fputs("  cpu ", to);
		cpulist_print(to, &rest);
		if (state == CPU_OFF)
			fputs(": offline, or no longer watched\n", to);
		else
			fprintf(to, ": %s; last alive up to %.2f s before the end\n",
				cpu_state_name(state), seconds(longest_us));
	}
}

void account_print(FILE *to, const struct account *account, bool last)
{
	print_ending(to, account, last);
	print_lines(to, &account->remarks);
	print_findings(to, account->findings, account->nr_findings);
	if (last && account->nr_cpus && has_crashed(account->ended))
		print_cpus(to, account);
	fputs("\nSources: ", to);
	for (size_t i = 0; i < account->sources.count; i++)
		fprintf(to, "%s%s", i ? ", " : "", account->sources.list[i]);
	fputs(account->sources.count ? "\n" : "none\n", to);
	for (size_t i = 0; i < account->files.count; i++)
		fprintf(to, "  %s\n", account->files.list[i]);
	print_lines(to, &account->notes);
}
