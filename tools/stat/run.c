// SPDX-License-Identifier: GPL-2.0
/* Settles which events to count, and chooses between totals and a series. */
#include "lib/message.h"
#include "perf/open.h"
#include "perf/parse.h"
#include "run.h"
#include "series.h"
#include "totals.h"

static void add_usual_events(struct stat_request *request)
{
	if (!request->interval_ns)
		events_add(&request->events, request->of_command ? "task-clock" : "cpu-clock");
	if (machine_counts(PERF_COUNT_HW_CPU_CYCLES))
		events_add(&request->events, "cycles");
	if (machine_counts(PERF_COUNT_HW_INSTRUCTIONS))
		events_add(&request->events, "instructions");
	events_add(&request->events, "context-switches,page-faults");
}

int stat_run(struct stat_request *request)
{
	if (!request->events.count)
		add_usual_events(request);
	for (size_t i = 0; i < request->events.count; i++) {
		struct event *event = &request->events.list[i];

		if (event->attr.sample_period && event->attr.type != PERF_TYPE_BREAKPOINT)
			die("event '%s' has a period, which only record takes", event->name);
		event->attr.sample_period = 0;
	}
	return request->interval_ns ? stat_series(request) : stat_totals(request);
}
