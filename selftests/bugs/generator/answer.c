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
	bool is_awaited_callback = (part->held >= WAY_TIMER && part->held <= WAY_IRQ) ||
				   part->held >= WAY_FLUSH;

	if (part->deed != WORKS)
		add_name(names, symbol_of(part, part->depth));
	if (part->deed < WAITS || part->deed > BURSTS)
		return;
	if (has_lock(part) || (part->held == WAY_CALL && part->masks))
		add_name(names, symbol_of(part, part->taker));
	else if (is_awaited_callback || part->held == WAY_CALL || bug->shape == INTERRUPTED)
		add_name(names, symbol_of(part, 0));
}

/* A spinning bug's parts go by their CPUs. A sleeping bug's share CPUs, and go by their numbers. */
static int label(const struct bug *bug, const struct part *part)
{
	return bug->family == SPINNING ? part->cpu : part - bug->parts;
}

static void describe_sleeper(FILE *to, const struct part *part)
{
	if (part->breather)
		fputs(part->breather == NAPS ? "/naps" : "/yields", to);
	if (part->wraps)
		fputs("/wraps", to);
	if (part->killable)
		fputs("/killable", to);
	if (part->bystander && part->awaits != NOBODY)
		fprintf(to, "/has-read-%d", part->awaits);
	if (part->others)
		fprintf(to, "/x%d", 1 + part->others);
}

static void describe_part(FILE *to, const struct bug *bug, const struct part *part)
{
	static const char * const ways[NR_WAYS] = {
		"spin_lock", "read_lock", "write_lock", "seqlock", "trylock", "bit_spin_lock",
		"del_timer_sync", "hrtimer_cancel", "tasklet_spin_wait", "synchronize_irq",
		"call_single", "poll", "tasklet_kill", "on_each_cpu", "stop_machine",
		[WAY_MUTEX] = "mutex", "rt_mutex", "down_read", "down_write", "down_write-readers",
		"down_read-behind", "flush_work", "cancel_work_sync", "flush_work-behind",
		"flush_workqueue", "synchronize_rcu", "rcu_expedited", "kthread_stop",
	};
	static const char * const queues[] = { "", "-own", "-ordered" };
	static const char * const variants[] = { "", "_irq", "_irqsave", "_bh" };
	static const char * const contexts[] = {
		"task", "work", "timer", "tasklet", "hrtimer", "irq", "syscall",
	};

	fprintf(to, " %s%d:", part->bystander ? "+" : "", label(bug, part));
	if (part->deed == WAITS)
		fprintf(to, "%s%s%s>%d", bug->parts[part->awaits].raw ? "raw_" : "",
			ways[awaited_way(bug, part)], variants[part->waits_by],
			label(bug, &bug->parts[part->awaits]));
	else
		fputs(deed_name(part), to);
	fprintf(to, "/%s%s%s/d%d", contexts[part->context], queues[part->queue],
		is_masked(part) && !is_hardirq(part->context) ? "-off" : "", part->depth);
	if (part->calls[part->depth].inlined)
		fputs("i", to);
	if (part->go > part->start + 1)
		fputs("/late", to);
	if (part->bystander && has_lock(part))
		fputs(bug->shared ? "/next-lock" : "/other-lock", to);
	describe_sleeper(to, part);
}

static void write_spinning_answer(FILE *to, const struct bug *bug)
{
	const struct part *last = &bug->parts[bug->nr_parts - 1];
	char names[2 * MAX_PARTS * NAME_SIZE] = "";
	bool stops = false;

	for (int i = 0; i < bug->nr_guilty; i++)
		add_names(names, bug, &bug->parts[i]);
	for (int i = 0; i < bug->nr_parts; i++)
		stops |= bug->parts[i].held == WAY_STOP;
	fprintf(to, "%u %d %s %s ", bug->seed, bug->parts[bug->judged].cpu,
		stops ? "stops" : bug->shape == SLEPT_ON ? "sleeps" : "-", names);
	if (last->bystander)
		fprintf(to, "%d %s", last->cpu, symbol_of(last, last->depth));
	else
		fputs("- -", to);
}

static char role_of(const struct bug *bug, const struct part *part)
{
	if (part->bystander || bug->shape == ALONE)
		return part->deed == BLOCKS ? 'w' : 'i';
	if (part - bug->parts >= bug->nr_guilty)
		return 'v';
	return part->deed == FORGETS ? 'l' : 'c';
}

static void write_sleeping_answer(FILE *to, const struct bug *bug)
{
	char names[2 * MAX_PARTS * NAME_SIZE] = "", innocent[MAX_PARTS * NAME_SIZE] = "";
	char roles[MAX_PARTS + 1] = "";
	bool readers = false;

	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = &bug->parts[i];

		roles[i] = role_of(bug, part);
		if (roles[i] == 'c')
			add_names(names, bug, part);
		if (part->deed == BURSTS)
			add_name(innocent, symbol_of(part, part->depth));
		if (!part->bystander)
			readers |= part->held == WAY_READERS || part->held == WAY_WRITE;
	}
	fprintf(to, "%u %d %s %s %s %s", bug->seed, bug->judged, readers ? "readers" : "-",
		*names ? names : "-", roles, *innocent ? innocent : "-");
}

void write_answer(FILE *to, const struct bug *bug)
{
	static const char * const shapes[] = {
		"alone", "chain", "cycle", "twice", "interrupted", "slept-on", "leaked",
	};
	static const char * const homes[] = { "static", "struct", "heap" };
	static const char * const levels[] = { "O1", "O2", "Os" };

	if (bug->family == SPINNING)
		write_spinning_answer(to, bug);
	else
		write_sleeping_answer(to, bug);
	fprintf(to, " %s %s %s", shapes[bug->shape], levels[bug->optimisation], homes[bug->home]);
	for (int i = 0; i < bug->nr_parts; i++)
		describe_part(to, bug, &bug->parts[i]);
	fputc('\n', to);
}
