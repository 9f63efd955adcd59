/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs that sysfs lists, with their events and terms. */
#ifndef PERF_PMU_H
#define PERF_PMU_H

#include "event.h"
#include "lib/suggest.h"

/* Sets @event's type and configs from @terms, which it overwrites. Mistakes end the program. */
void pmu_resolve(struct event *event, const char *pmu, char *terms);

/* Offers each event of each PMU, as pmu/event/. */
void pmu_suggest_events(struct suggestions *similar);

enum pmu_kind {
	PMU_CORE,	/* the CPU's own, whose counters are few */
	PMU_SOFTWARE,
	PMU_FREE,	/* msr and cstate, which always run */
	PMU_OTHER,
};

enum pmu_kind pmu_kind(uint32_t type);

#endif
