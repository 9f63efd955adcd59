/* SPDX-License-Identifier: GPL-2.0 */
/* All that nmiwatch status says. */
#ifndef STATUS_HEALTH_H
#define STATUS_HEALTH_H

#include <stdio.h>

#include "causes.h"
#include "last/summary.h"
#include "module/status.h"
#include "outlets/outlets.h"

#define MAX_BUCKETS 32

/* Of all CPUs. The last bucket has no bound. The counts are not cumulative. */
struct histogram {
	size_t nr_buckets;
	uint64_t bounds_ms[MAX_BUCKETS], counts[MAX_BUCKETS];
	uint64_t total_us;
};

/**
 * struct health - the module at one moment
 * @cpus: NULL if it is not loaded; then all is zero but the last two
 * @count: of @cpus
 * @covered: how many of them are
 * @exempt: how many need not be
 * @healthy: every CPU is one or the other, and none is stalled or pending
 * @shadow: the knob
 * @sees_touches: touch_nmi_watchdog() is honoured
 * @thresh_ms: 0 if detection is off
 * @stall_thresh_ms: the knob
 * @hung_thresh_ms: the knob
 * @panic_ms: the length at which a lockup panics, or 0 if none does
 * @histogram: the stalls and lockups that have ended
 * @causes: the counts of other incidents, and of verdicts
 * @outlets: whether a report would get out
 * @last: how the last boot ended
 */
struct health {
	struct cpu_status *cpus;
	size_t count, covered, exempt;
	bool healthy, shadow, sees_touches;
	uint64_t thresh_ms, stall_thresh_ms, hung_thresh_ms, panic_ms;
	struct histogram histogram;
	struct causes causes;
	struct outlet outlets[NR_OUTLETS];
	struct last_summary last;
};

void health_read(struct health *health);
void health_free(struct health *health);

#endif
