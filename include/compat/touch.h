/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and dates the calls of touch_nmi_watchdog(), whose own flag is not exported. */
#ifndef NW_TOUCH_H
#define NW_TOUCH_H

#include <linux/percpu.h>

#if defined(CONFIG_KPROBES) && defined(CONFIG_LOCKUP_DETECTOR)
/* Each CPU writes its own. */
DECLARE_PER_CPU(unsigned int, nw_touch_counts);
DECLARE_PER_CPU(u64, nw_touch_times);

static inline unsigned int nw_touches(unsigned int cpu)
{
	return READ_ONCE(per_cpu(nw_touch_counts, cpu));
}

/* Of this CPU's last. */
static inline u64 nw_touch_ns(void)
{
	return this_cpu_read(nw_touch_times);
}

/* Whether they are being counted. Any context. */
bool nw_sees_touches(void);

/* x86: if @address is in the copy in which the probe runs an instruction, that of the original. */
unsigned long nw_touch_probed_at(unsigned long address);

/* Without the probe a machine is still better off watched, so this cannot fail. */
void nw_touch_setup(void);
void nw_touch_shutdown(void);
#else
static inline unsigned int nw_touches(unsigned int cpu) { return 0; }
static inline u64 nw_touch_ns(void) { return 0; }
static inline bool nw_sees_touches(void) { return false; }
static inline unsigned long nw_touch_probed_at(unsigned long address) { return 0; }
static inline void nw_touch_setup(void) { }
static inline void nw_touch_shutdown(void) { }
#endif

#endif
