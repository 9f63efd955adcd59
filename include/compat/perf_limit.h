/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps our NMIs from lowering kernel.perf_event_max_sample_rate.
 *
 * perf times every interrupt of the PMU. If they take 2.5 us on average, it lowers that
 * limit for all its users and for good, lest they sample too fast. In a VM the PMU's
 * driver alone takes longer. But our pulses keep to a rate of their own, and back off by
 * themselves, so a hook leaves them out of the average.
 *
 * Without the hook a machine is still better off watched, so nothing here can fail.
 */
#ifndef NW_PERF_LIMIT_H
#define NW_PERF_LIMIT_H

#include <linux/percpu.h>

struct perf_event;

#if defined(CONFIG_X86_64) && defined(CONFIG_PERF_EVENTS) && defined(CONFIG_KPROBES)
/*
 * The driver also times NMIs in which it finds nothing to do, if only because we have a
 * counter: those of an overflow that it has already dealt with, and other senders'. They
 * cannot be told from another event's, so two are let off after each of ours. An event that
 * is fast enough to do harm still has nearly all of its own timed.
 */
#define NW_EXEMPT_PER_PULSE	3

/* Only this CPU's NMIs touch it. */
DECLARE_PER_CPU(unsigned int, nw_exempt_nmis);

/* In an overflow's handler. */
static inline void nw_perf_limit_exempt(void)
{
	this_cpu_write(nw_exempt_nmis, NW_EXEMPT_PER_PULSE);
}

void nw_perf_limit_setup(void);
void nw_perf_limit_shutdown(void);
static inline void nw_perf_limit_cover(struct perf_event *event) { }
#elif defined(CONFIG_ARM_PMU)
/* Before a cycle counter of ours is enabled. May sleep. */
void nw_perf_limit_cover(struct perf_event *event);
void nw_perf_limit_shutdown(void);
static inline void nw_perf_limit_exempt(void) { }
static inline void nw_perf_limit_setup(void) { }
#else
static inline void nw_perf_limit_cover(struct perf_event *event) { }
static inline void nw_perf_limit_exempt(void) { }
static inline void nw_perf_limit_setup(void) { }
static inline void nw_perf_limit_shutdown(void) { }
#endif

#endif
