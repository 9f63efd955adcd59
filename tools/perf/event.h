/* SPDX-License-Identifier: GPL-2.0 */
/* Events, named as perf names them. Mistakes end the program, with the event's name. */
#ifndef EVENT_H
#define EVENT_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/types.h>

#include "lib/cpulist.h"
#include "nmiwatch.h"

/**
 * struct event - one
 * @name: as it was given, but for a period; printable ASCII
 * @attr: its type, configs and what it excludes; sample_period is zero unless one was given
 */
struct event {
	char *name;
	struct perf_event_attr attr;
};

/* These count nanoseconds. */
static inline bool event_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* These have no counter or timer: the kernel calls perf each time that one happens. */
static inline bool event_is_hook(const struct perf_event_attr *attr)
{
	return (attr->type == PERF_TYPE_SOFTWARE && !event_is_clock(attr)) ||
	       attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
}

/* An empty one is all zeros. */
struct events {
	size_t count;
	struct event *list;
};

/* Adds those of a comma-separated list. Refuses an unknown one, and one that is there already. */
void events_add(struct events *events, const char *text);
void events_free(struct events *events);

/*
 * perf_event_open() with @attr, which is @event's own with whatever the caller has added.
 * Returns -1 only if @cpu is offline.
 */
int event_open(const struct event *event, struct perf_event_attr *attr, pid_t pid, int cpu);

/* Whether it has this PERF_COUNT_HW_* event. With CAP_PERFMON it waits for no other CPU. */
bool machine_counts(uint64_t config);

/*
 * Fills @counters for the module. Refuses more than it takes or than the PMU has room for,
 * one that this machine lacks, and one that cannot be read in an NMI: all but those of the
 * CPU's own PMU, software events, msr and cstate. Leaves nothing open.
 */
void events_as_counters(const struct events *events, struct nmiwatch_counter *counters);

#endif
