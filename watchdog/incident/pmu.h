/* SPDX-License-Identifier: GPL-2.0 */
/* The watchdog's own counts as a PMU. Both may sleep. */
#ifndef NW_PMU_H
#define NW_PMU_H

#ifdef CONFIG_PERF_EVENTS
/* An event that is open cannot be taken back, so this comes last and cannot fail the load. */
void nw_pmu_setup(void);
void nw_pmu_shutdown(void);
#else
static inline void nw_pmu_setup(void) { }
static inline void nw_pmu_shutdown(void) { }
#endif

#endif
