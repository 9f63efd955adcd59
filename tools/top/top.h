/* SPDX-License-Identifier: GPL-2.0 */
/* What nmiwatch top has seen in one interval, and how that is laid out. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include <time.h>

#include "incidents/incidents.h"
#include "textbuf.h"
#include "record/recorder.h"

/* @time is that of this interval alone. */
struct top_cpu {
	unsigned int cpu;
	struct cpu_time time;
};

/**
 * struct top_interval - one update
 * @end: when it ended
 * @profile: finished
 * @cpus: those that are sampled and online, in order
 * @nr_cpus: how many
 * @incidents: all that the module has kept, not only the new ones
 * @no_stalls: why no new ones can be shown, or NULL
 */
struct top_interval {
	time_t end;
	struct profile profile;
	struct top_cpu *cpus;
	size_t nr_cpus;
	struct incidents incidents;
	const char *no_stalls;
};

/**
 * struct top_view - how it is to be shown
 * @rows: the room on a screen; zero for plain output, where nothing has to fit
 * @columns: likewise
 * @irqs_off: the functions are those of the samples that found interrupts off
 */
struct top_view {
	size_t rows, columns;
	bool irqs_off;
};

struct textbuf top_render(const struct top_interval *interval, const struct top_view *view);

#endif
