// SPDX-License-Identifier: GPL-2.0
/* Says which names a verdict on a bug may have, and what the bug is made of. */
#include <string.h>

#include "answer.h"
#include "deeds.h"

/* The function whose symbol has the code of that level. */
static const char *symbol_of(const struct part *part, int level)
{
	while (part->calls[level].inlined)
		level--;
	return part->calls[level].name;
}

static void add_name(char *names, const char *name)
{
	char *end = names + strlen(names);

	/* No name of a bug begins with another. */
	if (!strstr(names, name))
		sprintf(end, "%s%s", *names ? "," : "", name);
}

static void add_names(char *names, const struct bug *bug, const struct part *part)
{
	bool is_awaited_callback = part->held >= WAY_TIMER && part->held <= WAY_IRQ;

	if (part->deed != WORKS)
		add_name(names, symbol_of(part, part->depth));
	if (part->deed < WAITS)
		return;
	if (is_lock(part->held) || (part->held == WAY_CALL && part->masks))
		add_name(names, symbol_of(part, part->taker));
	else if (is_awaited_callback || part->held == WAY_CALL || bug->shape == INTERRUPTED)
		add_name(names, symbol_of(part, 0));
}

static void describe_part(FILE *to, const struct bug *bug, const struct part *part)
{
	static const char * const ways[] = {
		"spin_lock", "read_lock", "write_lock", "seqlock", "trylock", "bit_spin_lock",
		"del_timer_sync", "hrtimer_cancel", "tasklet_spin_wait", "synchronize_irq",
		"call_single", "poll", "tasklet_kill", "on_each_cpu", "stop_machine",
	};
	static const char * const variants[] = { "", "_irq", "_irqsave", "_bh" };
	static const char * const contexts[] = {
		"task", "work", "timer", "tasklet", "hrtimer", "irq",
	};

	fprintf(to, " %s%d:", part->bystander ? "+" : "", part->cpu);
	if (part->deed == WAITS)
		fprintf(to, "%s%s%s>%d", bug->parts[part->awaits].raw ? "raw_" : "",
			ways[awaited_way(bug, part)], variants[part->waits_by],
			bug->parts[part->awaits].cpu);
	else
		fputs(deed_name(part), to);
	fprintf(to, "/%s%s/d%d", contexts[part->context],
		is_masked(part) && !is_hardirq(part->context) ? "-off" : "", part->depth);
	if (part->calls[part->depth].inlined)
		fputs("i", to);
	if (part->go > part->start + 1)
		fputs("/late", to);
	if (part->bystander && is_lock(part->held))
		fputs(bug->shared ? "/next-lock" : "/other-lock", to);
}

void write_answer(FILE *to, const struct bug *bug)
{
	static const char * const shapes[] = {
		"alone", "chain", "cycle", "twice", "interrupted", "slept-on", "leaked",
	};
	static const char * const homes[] = { "static", "struct", "heap" };
	static const char * const levels[] = { "O1", "O2", "Os" };
	const struct part *judged = &bug->parts[bug->judged];
	const struct part *last = &bug->parts[bug->nr_parts - 1];
	char names[2 * MAX_PARTS * NAME_SIZE] = "";
	bool stops = false;

	for (int i = 0; i < bug->nr_guilty; i++)
		add_names(names, bug, &bug->parts[i]);
	for (int i = 0; i < bug->nr_parts; i++)
		stops |= bug->parts[i].held == WAY_STOP;
	fprintf(to, "%u %d %s %s ", bug->seed, judged->cpu,
		stops ? "stops" : bug->shape == SLEPT_ON ? "sleeps" : "-", names);
	if (last->bystander)
		fprintf(to, "%d %s", last->cpu, symbol_of(last, last->depth));
	else
		fputs("- -", to);
	fprintf(to, " %s %s %s", shapes[bug->shape], levels[bug->optimisation], homes[bug->home]);
	for (int i = 0; i < bug->nr_parts; i++)
		describe_part(to, bug, &bug->parts[i]);
	fputc('\n', to);
}
