/* SPDX-License-Identifier: GPL-2.0 */
/* The limits that the knobs set for one CPU. Plain functions, also compiled on the host. */
#ifndef NW_LIMITS_H
#define NW_LIMITS_H

#include <linux/minmax.h>
#include <linux/time64.h>
#include <linux/types.h>

/* Up to two periods pass before a stall is seen, which keeps a report within 1.1 thresholds. */
#define NW_PULSES_PER_THRESHOLD	20
#define NW_PULSES_PER_STALL	4
#define NW_UNWATCHED_PERIOD_NS	(50 * NSEC_PER_MSEC)

/* An incident that has lasted this long is worth a report, if there may be no later chance. */
#define NW_EARLY_NS		NSEC_PER_SEC

/* And this long, a verdict in the flight recorder. */
#define NW_BRIEF_NS		(200 * NSEC_PER_MSEC)

struct nw_limits {
	u64 thresh_ns;	/* a stall this long is a lockup; zero if the CPU is not watched */
	u64 panic_ns;	/* a lockup this long panics; zero for never */
	u64 stall_ns;	/* a stall, storm or nosched this long is logged; zero for none */
	u64 period_ns;	/* between pulses at rest; never zero */
};

static inline struct nw_limits nw_make_limits(u32 thresh_ms, u32 stall_ms, bool panic, u32 panic_ms)
{
	struct nw_limits limits = { .period_ns = NW_UNWATCHED_PERIOD_NS };

	if (!thresh_ms)
		return limits;
	limits.thresh_ns = (u64)thresh_ms * NSEC_PER_MSEC;
	limits.period_ns = limits.thresh_ns / NW_PULSES_PER_THRESHOLD;
	limits.stall_ns = (u64)stall_ms * NSEC_PER_MSEC;
	if (stall_ms)
		limits.period_ns = min(limits.period_ns, limits.stall_ns / NW_PULSES_PER_STALL);
	if (panic)
		limits.panic_ns = (u64)max(thresh_ms, panic_ms) * NSEC_PER_MSEC;
	return limits;
}

/* Between the pulses of a CPU that has a confirmed incident. */
static inline u64 nw_fast_period_ns(const struct nw_limits *limits)
{
	return min_t(u64, NSEC_PER_MSEC, limits->period_ns / 2);
}

/* As the kernel has it for a soft lockup. */
static inline u64 nw_hog_thresh_ns(const struct nw_limits *limits)
{
	return 2 * limits->thresh_ns;
}

/* The length at which no excuse spares a report. */
static inline u64 nw_overlong_ns(const struct nw_limits *limits)
{
	return 6 * limits->thresh_ns;
}

#endif
