/* SPDX-License-Identifier: GPL-2.0 */
/* The watchdog's knobs. They are read without a lock, in any context, so a change holds at once. */
#ifndef NW_KNOBS_H
#define NW_KNOBS_H

#include "limits.h"

/* The bits of nw_sys_info. */
enum nw_sys_info {
	NW_SYS_INFO_TASKS,
	NW_SYS_INFO_MEM,
	NW_SYS_INFO_TIMERS,
	NW_SYS_INFO_LOCKS,
	NW_SYS_INFO_FTRACE,
	NW_SYS_INFO_BLOCKED_TASKS,
	NW_SYS_INFO_KINDS
};

extern unsigned int nw_all_cpu_backtrace, nw_shadow, nw_sys_info;

struct nw_limits nw_limits(unsigned int cpu);

/* For the machine as a whole; zero if that kind of detection is off. */
u32 nw_thresh_ms(void);
u64 nw_stall_thresh_ns(void);

/* NULL if it is watched. */
const char *nw_why_unwatched(unsigned int cpu);

/* When watchdog_cpumask has changed, or a CPU goes offline. Any context but NMI. */
void nw_warn_if_none_watched(void);

void nw_watchdog_knobs_setup(void);

#endif
