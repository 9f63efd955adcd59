// SPDX-License-Identifier: GPL-2.0
/*
 * Lays out one update of nmiwatch top.
 *
 * The CPUs and the stalls get a share of the screen each, and the functions the rest.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/message.h"
#include "profile/summary.h"
#include "profile/table.h"
#include "top.h"

#define BAR		"##########"
#define BAR_WIDTH	((int)sizeof(BAR) - 1)
#define CELL_WIDTH	26
#define MAX_STALLS	5

/* At most this fraction of the rows is for CPUs, and the same for stalls. */
#define SHARE		5

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t share_of_rows(const struct top_view *view)
{
	return view->columns ? view->rows / SHARE ?: 1 : SIZE_MAX;
}

static void add_text(struct textbuf *buf, enum line_style style, const char *text,
		     const struct top_view *view)
{
	textbuf_wrap(buf, style, text, view->columns ?: SIZE_MAX);
}

/* The date is left out for today. */
static const char *clock_text(char *text, size_t size, time_t when, time_t now)
{
	struct tm then = {}, today = {};

	localtime_r(&when, &then);
	localtime_r(&now, &today);
	if (then.tm_yday == today.tm_yday && then.tm_year == today.tm_year)
		strftime(text, size, "%T", &then);
	else
		strftime(text, size, "%b %d", &then);
	return text;
}

static void add_summary(struct textbuf *buf, const struct top_interval *interval,
			const struct top_view *view)
{
	char *summary = profile_summary(&interval->profile);
	char *caveat = profile_caveat(&interval->profile);
	char clock[16], *text;

	text = xasprintf("%s  %s", clock_text(clock, sizeof(clock), interval->end, interval->end),
			 summary);
	add_text(buf, LINE_PLAIN, text, view);
	if (caveat)
		add_text(buf, LINE_PLAIN, caveat, view);
	free(text);
	free(caveat);
	free(summary);
}

static void put_cell(char *cell, const struct top_cpu *cpu, uint64_t duration_ns)
{
	const struct cpu_time *time = &cpu->time;
	double share;

	if (!time->sampled_ns || time->unseen_ns > time->sampled_ns / 2) {
		snprintf(cell, CELL_WIDTH + 1, "%4u %-*s", cpu->cpu, CELL_WIDTH - 5,
			 time->sampled_ns ? "unseen" : "no samples");
		return;
	}
	/* Samples that were lost cover nothing. */
	share = (double)time->masked_ns /
		(double)(time->sampled_ns > duration_ns ? time->sampled_ns : duration_ns);
	snprintf(cell, CELL_WIDTH + 1, "%4u %5.1f%% [%-*.*s]  ", cpu->cpu, 100 * share, BAR_WIDTH,
		 (int)((share * 2 * BAR_WIDTH + 1) / 2), BAR);
}

static int most_masked_first(const void *left, const void *right)
{
	const struct top_cpu *a = left, *b = right;

	if (a->time.masked_ns != b->time.masked_ns)
		return a->time.masked_ns > b->time.masked_ns ? -1 : 1;
	return (int)a->cpu - (int)b->cpu;
}

static void add_cpus(struct textbuf *buf, const struct top_interval *interval,
		     const struct top_view *view)
{
	size_t across = view->columns / CELL_WIDTH ?: 1, count = interval->nr_cpus;
	struct top_cpu *cpus = xcalloc(count, sizeof(*cpus));
	char *line = xcalloc(across + 1, CELL_WIDTH);

	for (size_t i = 0; i < count; i++)
		cpus[i] = interval->cpus[i];
	if ((count + across - 1) / across > share_of_rows(view)) {
		qsort(cpus, count, sizeof(*cpus), most_masked_first);
		count = across * share_of_rows(view);
		textbuf_add(buf, LINE_HEADING, " cpu time with interrupts off: the top %zu of %zu",
			    count, interval->nr_cpus);
	} else {
		textbuf_add(buf, LINE_HEADING, " cpu time with interrupts off");
	}
	for (size_t i = 0; i < count; i++) {
		char *cell = line + i % across * CELL_WIDTH;
		size_t len;

		put_cell(cell, &cpus[i], interval->profile.duration_ns);
		if ((i + 1) % across && i + 1 < count)
			continue;
		for (len = strlen(line); line[len - 1] == ' ';)
			len--;
		textbuf_add(buf, LINE_PLAIN, "%.*s", (int)len, line);
	}
	free(line);
	free(cpus);
}

static void add_stall(struct textbuf *buf, const struct incident *incident, time_t now)
{
	char clock[16];

	textbuf_add(buf, incident->ended ? LINE_PLAIN : LINE_ALERT,
		    "%8s %4" PRIu64 " %8" PRIu64 "%c %-7s %-16s %s",
		    clock_text(clock, sizeof(clock), (time_t)(incident->time_us / 1000000), now),
		    incident->cpu, incident->length_us / 1000, incident->ended ? ' ' : '+',
		    incident->kind, incident->comm, incident->function ?: "-");
}

static void add_stalls(struct textbuf *buf, const struct top_interval *interval,
		       const struct top_view *view)
{
	const struct incidents *all = &interval->incidents;
	size_t count = least(all->count, least(MAX_STALLS, share_of_rows(view)));

	textbuf_add(buf, LINE_HEADING, "%-8s %4s %8s  %-7s %-16s %s", "stalls", "cpu", "ms", "kind",
		    "task", "function");
	for (size_t i = 1; i <= count; i++)
		add_stall(buf, &all->list[all->count - i], interval->end);
	if (interval->no_stalls || !count)
		add_text(buf, LINE_PLAIN, interval->no_stalls ?: "None so far.", view);
}

/* Borrows all but the list of stacks, which is to be freed. */
static struct profile masked_part(const struct profile *profile)
{
	struct profile part = *profile;

	part.stacks = xcalloc(profile->nr_stacks, sizeof(void *));
	part.nr_stacks = 0;
	part.samples = 0;
	for (size_t i = 0; i < profile->nr_stacks; i++) {
		if (profile->stacks[i]->masked) {
			part.stacks[part.nr_stacks++] = profile->stacks[i];
			part.samples += profile->stacks[i]->count;
		}
	}
	return part;
}

/* Adds a heading, at most so many @functions, and a line for all the others. */
static void add_functions(struct textbuf *buf, const struct profile *profile, bool irqs_off,
			  size_t functions)
{
	struct profile masked = masked_part(profile);
	char *text, *rest;
	size_t size;
	FILE *table = open_memstream(&text, &size);

	if (!table)
		die("out of memory");
	format_table_rows(table, irqs_off ? &masked : profile, functions);
	if (fclose(table))
		die("out of memory");
	rest = text;
	textbuf_add(buf, LINE_HEADING, "%s%s", strsep(&rest, "\n"),
		    irqs_off ? " (with interrupts off)" : "");
	while (rest && *rest)
		textbuf_add(buf, LINE_PLAIN, "%s", strsep(&rest, "\n"));
	free(text);
	free(masked.stacks);
}

static size_t room_for_functions(const struct textbuf *buf, const struct top_view *view)
{
	size_t used = buf->count + 2;

	if (!view->columns)
		return TABLE_ROWS;
	return view->rows > used ? view->rows - used : 1;
}

struct textbuf top_render(const struct top_interval *interval, const struct top_view *view)
{
	struct textbuf buf = {};

	add_summary(&buf, interval, view);
	add_cpus(&buf, interval, view);
	add_stalls(&buf, interval, view);
	add_functions(&buf, &interval->profile, view->irqs_off, room_for_functions(&buf, view));
	return buf;
}
