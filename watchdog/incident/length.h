/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An incident's length: a clock that only runs while someone is looking, so that a paused VM
 * or a debugger causes no report. Plain functions, also compiled on the host.
 */
#ifndef NW_LENGTH_H
#define NW_LENGTH_H

#include <linux/minmax.h>
#include <linux/time64.h>
#include <linux/types.h>

/* The most that one gap between looks adds. */
#define NW_MAX_GAP_PERIODS 3

struct nw_length {
	u64 ns;
	u64 last_ns;	/* the time of the last look */
};

/* Returns the time that this adds. */
static inline u64 nw_length_advance(struct nw_length *length, u64 period_ns, u64 now)
{
	u64 step_ns;

	if (now <= length->last_ns)
		return 0;
	step_ns = min(now - length->last_ns, NW_MAX_GAP_PERIODS * period_ns);
	length->ns += step_ns;
	length->last_ns = now;
	return step_ns;
}

/* The length at which a lockup that was last mentioned at @length_ns is mentioned again. */
static inline u64 nw_next_reminder_ns(u64 length_ns)
{
	return max(10ULL * NSEC_PER_SEC, 6 * length_ns);
}

#endif
