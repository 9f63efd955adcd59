/* SPDX-License-Identifier: GPL-2.0 */
/* What the counters read at a pulse. Plain data, also compiled on the host. */
#ifndef NW_READING_H
#define NW_READING_H

#include <linux/types.h>

#include "uapi/nmiwatch.h"

/* One CPU's running totals, by slot. */
struct nw_reading {
	u64 time_ns;				/* of the pulse */
	u64 totals[NMIWATCH_MAX_COUNTERS];	/* only the difference of two means anything */
	u32 gaps[NMIWATCH_MAX_COUNTERS];	/* and only if this is the same in both */
};

/* The counters of one user. */
struct nw_counter_set {
	u8 count;
	u8 slots[NMIWATCH_MAX_COUNTERS];	/* where each is in a reading */
};

/* A set with its names, which are printable and have no spaces. */
struct nw_named_set {
	struct nw_counter_set set;
	char names[NMIWATCH_MAX_COUNTERS][NMIWATCH_COUNTER_NAME_LEN];
};

static inline struct nmiwatch_counts nw_counts_between(const struct nw_counter_set *set,
						       const struct nw_reading *from,
						       const struct nw_reading *to)
{
	struct nmiwatch_counts counts = {};

	if (to->time_ns > from->time_ns)
		counts.span_ns = to->time_ns - from->time_ns;
	for (unsigned int i = 0; i < set->count; i++) {
		unsigned int slot = set->slots[i];

		if (from->gaps[slot] == to->gaps[slot])
			counts.deltas[i] = to->totals[slot] - from->totals[slot];
		else
			counts.missed |= 1U << i;
	}
	return counts;
}

#endif
