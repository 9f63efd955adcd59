/* SPDX-License-Identifier: GPL-2.0 */
/* A perf event, and a list of them. */
#ifndef PERF_EVENT_H
#define PERF_EVENT_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "lib/cpulist.h"
#include "nmiwatch.h"

/**
 * struct event - something that perf can count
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

#endif
