/* SPDX-License-Identifier: GPL-2.0 */
/*
 * While a CPU is stuck, its code is looked at again and again. That is done in its own pulses,
 * where its stack stands still and its time is lost anyway. So a report only has to compare what
 * the CPUs have found. For a CPU that gives no pulse, its buddy does it.
 */
#ifndef NW_OBSERVE_H
#define NW_OBSERVE_H

#include "cpu.h"
#include "watchdog/detect/check.h"

/* In a check that finds the CPU lingering. It also takes the snapshot. */
void nw_observe(const struct nw_check *check);

/* Under the silence's lock: reads its stack into its profile, where that can be done, and looks. */
void nw_observe_remote(const struct nw_incident *silence);

/* When a pulse last found @cpu in the loop of @function; zero if that is not its latest loop. */
u64 nw_last_seen_in(unsigned int cpu, u64 function);

int nw_observe_setup(void);

#endif
