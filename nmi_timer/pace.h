/* SPDX-License-Identifier: GPL-2.0 */
/* Picking samples at one rate from pulses that may come at a higher one. */
#ifndef NW_PACE_H
#define NW_PACE_H

#include <linux/math64.h>
#include <linux/minmax.h>

#include "clock.h"
#include "pulse.h"

/* How soon a CPU whose buddy is stuck gets its NMIs from another. */
#define NW_SAMPLER_BEAT_NS (20 * NSEC_PER_MSEC)

/* One reader's progress on one CPU. Only that CPU's pulses write it. */
struct nw_pace {
	u64 start_ns;	/* the start that @due_ns belongs to */
	s64 due_ns;	/* weight still to come before the next sample */
	u32 seed;
};

/*
 * In a @pulse that has weight, for a reader that started at @start_ns, or is stopped if that is
 * zero. Returns the time that the sample stands for, or zero to pass the pulse over.
 */
static inline u64 nw_pace_take(struct nw_pace *pace, const struct nw_pulse *pulse, u64 start_ns,
			       u64 period_ns)
{
	u64 weight_ns = pulse->weight_ns;

	if (!start_ns || pulse->sample->time_ns <= start_ns)
		return 0;
	if (pace->start_ns != start_ns) {
		pace->start_ns = start_ns;
		pace->due_ns = nw_jitter(&pace->seed, period_ns);
		weight_ns = min(weight_ns, pulse->sample->time_ns - start_ns);
	}
	if (pulse->period_ns >= period_ns)
		return weight_ns;

	/*
	 * Someone else wants more pulses than we do, so we keep those in which a period ends.
	 * That favours the heavy ones in just the right measure. So a sample stands for the
	 * periods that begin in its pulse: the pulse's own weight would favour them twice.
	 */
	pace->due_ns -= weight_ns;
	if (pace->due_ns > 0)
		return 0;
	weight_ns = nw_jitter(&pace->seed, period_ns);
	if (weight_ns <= -pace->due_ns)
		weight_ns += period_ns * (1 + div64_u64(-pace->due_ns - weight_ns, period_ns));
	pace->due_ns += weight_ns;
	return weight_ns;
}

#endif
