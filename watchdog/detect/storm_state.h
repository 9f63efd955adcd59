/* SPDX-License-Identifier: GPL-2.0 */
/* When interrupts are a storm. A plain function, also compiled on the host. */
#ifndef NW_STORM_STATE_H
#define NW_STORM_STATE_H

#include "limits.h"

#define NW_MIN_STORM_SAMPLES 16

enum nw_storm_state { NW_STORM_NO, NW_STORM_MAYBE, NW_STORM_YES };

/* For a CPU that has not scheduled for @length_ns, with @hits of its @samples in interrupts. */
static inline enum nw_storm_state nw_storm_state(const struct nw_limits *limits, u64 length_ns,
						 u32 samples, u32 hits)
{
	u64 misses = samples - hits;

	if (!limits->stall_ns || misses * 4 > max_t(u32, samples, NW_MIN_STORM_SAMPLES))
		return NW_STORM_NO;
	if (length_ns < limits->stall_ns || samples < NW_MIN_STORM_SAMPLES)
		return NW_STORM_MAYBE;
	if (misses * 10 <= samples)
		return NW_STORM_YES;
	return length_ns < 2 * limits->stall_ns ? NW_STORM_MAYBE : NW_STORM_NO;
}

#endif
