/* SPDX-License-Identifier: GPL-2.0 */
/* The watchdog's knobs. They are read without a lock, in any context, so a change holds at once. */
#ifndef NW_KNOBS_H
#define NW_KNOBS_H

#include "limits.h"

extern unsigned int nw_all_cpu_backtrace, nw_shadow;

struct nw_limits nw_limits(unsigned int cpu);

/* For the machine as a whole; zero if that kind of detection is off. */
u32 nw_thresh_ms(void);
u64 nw_stall_thresh_ns(void);

/* NULL if it is watched. */
const char *nw_why_unwatched(unsigned int cpu);

void nw_watchdog_knobs_setup(void);

#endif
