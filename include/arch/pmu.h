/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver of the CPU's own PMU does to other CPUs. */
#ifndef NW_ARCH_PMU_H
#define NW_ARCH_PMU_H

#include <linux/perf_event.h>

/*
 * Whether an event of @type calls every CPU if it is the first or the last on that PMU.
 * Intel's driver then sets up or takes down each CPU's debug store.
 */
static inline bool nw_arch_first_event_calls_all(u32 type)
{
#ifdef CONFIG_X86_64
	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		return false;
	/* With two kinds of core, the second has a type that is given out at boot. */
	if (type >= PERF_TYPE_MAX)
		return boot_cpu_has(X86_FEATURE_HYBRID_CPU);
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
#else
	return false;
#endif
}

#endif
