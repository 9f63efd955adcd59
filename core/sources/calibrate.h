/* SPDX-License-Identifier: GPL-2.0 */
/* How fast the cycle counter counts. Plain arithmetic, also compiled on the host. */
#ifndef NW_CALIBRATE_H
#define NW_CALIBRATE_H

#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/types.h>

#define NW_FIRST_KHZ	1000000U
#define NW_MIN_KHZ	50000U
#define NW_MAX_KHZ	100000000U

/* The speed of @cycles in @ns, which is not zero. */
static inline u32 nw_khz(u64 cycles, u64 ns)
{
	return clamp_t(u64, div64_u64(min_t(u64, cycles, 1ULL << 43) * 1000000, ns), NW_MIN_KHZ,
		       NW_MAX_KHZ);
}

/*
 * The estimate that follows @khz, after such an interval. @busy: the CPU was never idle in it.
 *
 * A counter stops in idle, so any interval proves a least speed and only a busy
 * one a greatest. Guessing high makes pulses late, so the estimate rises slowly.
 */
static inline u32 nw_calibrate(u32 khz, u64 cycles, u64 ns, bool busy)
{
	return clamp_t(u32, nw_khz(cycles, ns), busy ? khz / 2 : khz, khz + khz / 4);
}

#endif
