/* SPDX-License-Identifier: GPL-2.0 */
/* Opening events. If the kernel refuses one, the program ends and says why. */
#ifndef PERF_OPEN_H
#define PERF_OPEN_H

#include "event.h"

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

/* One of @stuck that opening or closing @event would wait for, or -1. A task's has no @cpu: -1. */
int event_blocker(const struct event *event, int cpu, const struct cpulist *stuck);

#endif
