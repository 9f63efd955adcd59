// SPDX-License-Identifier: GPL-2.0
/* Adds up the counters of stacks, and prints them as columns and totals. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "counts.h"
#include "lib/alloc.h"

#define MIN_WIDTH 14

static bool is_hardware(const struct perf_event_attr *attr, uint64_t config)
{
	return attr->type == PERF_TYPE_HARDWARE && attr->config == config;
}

/* Finds cycles and instructions that count on the same side of the kernel's border. */
static bool find_pair(const struct events *counters, size_t *cycles, size_t *instructions)
{
	for (size_t i = 0; i < counters->count * counters->count; i++) {
		const struct perf_event_attr *a, *b;

		*cycles = i / counters->count;
		*instructions = i % counters->count;
		a = &counters->list[*cycles].attr;
		b = &counters->list[*instructions].attr;
		if (is_hardware(a, PERF_COUNT_HW_CPU_CYCLES) &&
		    is_hardware(b, PERF_COUNT_HW_INSTRUCTIONS) &&
		    a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel)
			return true;
	}
	return false;
}

void counts_add(struct counts *counts, const struct profile *profile, const struct stack *stack)
{
	size_t cycles, instructions;

	for (size_t i = 0; i < profile->counters.count; i++)
		counts->deltas[i] += stack->deltas[i];
	counts->counted |= ~stack->missed;
	counts->missed |= stack->missed;
	if (find_pair(&profile->counters, &cycles, &instructions) &&
	    !(stack->missed & (1U << cycles | 1U << instructions))) {
		counts->cycles += stack->deltas[cycles];
		counts->instructions += stack->deltas[instructions];
	}
}

static void put_count(FILE *to, int width, const struct counts *counts, size_t index)
{
	bool missed = counts->missed >> index & 1;
	char text[32] = "missed";

	if (!missed || counts->counted >> index & 1)
		snprintf(text, sizeof(text), "%s%" PRIu64, missed ? ">=" : "",
			 counts->deltas[index]);
	fprintf(to, " %*s", width, text);
}

static double per_cycle(const struct counts *counts)
{
	return (double)counts->instructions / (double)counts->cycles;
}

void counts_put_cells(FILE *to, const struct profile *profile, const struct counts *counts)
{
	size_t cycles, instructions;

	for (size_t i = 0; i < profile->counters.count; i++) {
		const char *name = profile->counters.list[i].name;
		int width = MAX(MIN_WIDTH, (int)strlen(name) + 1);

		if (counts)
			put_count(to, width, counts, i);
		else
			fprintf(to, " %*s", width, name);
	}
	if (!find_pair(&profile->counters, &cycles, &instructions))
		return;
	if (counts && counts->cycles)
		fprintf(to, " %6.2f", per_cycle(counts));
	else
		fprintf(to, " %6s", counts ? "-" : "IPC");
}

char *counts_caveat(const struct profile *profile, size_t index)
{
	if (!profile->missed[index])
		return NULL;
	return xasprintf("%s was missed in %" PRIu64 " of %" PRIu64 " samples, while its counter was evicted or multiplexed: its counts are too low.",
			 profile->counters.list[index].name, profile->missed[index],
			 profile->samples);
}

void counts_put_summary(FILE *to, const struct profile *profile)
{
	struct counts all = {};

	if (!profile->counters.count || !profile->nr_stacks)
		return;
	for (size_t i = 0; i < profile->nr_stacks; i++)
		counts_add(&all, profile, profile->stacks[i]);
	for (size_t i = 0; i < profile->counters.count; i++) {
		fprintf(to, "%s %s", i ? "," : "In these samples:", profile->counters.list[i].name);
		put_count(to, 0, &all, i);
	}
	if (all.cycles)
		fprintf(to, "; %.2f instructions per cycle", per_cycle(&all));
	fputc('\n', to);
	for (size_t i = 0; i < profile->counters.count; i++) {
		char *caveat = counts_caveat(profile, i);

		if (caveat)
			fprintf(to, "%s\n", caveat);
		free(caveat);
	}
}
