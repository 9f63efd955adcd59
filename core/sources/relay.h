/* SPDX-License-Identifier: GPL-2.0 */
/* Samples that CPU 0 passes on from the dead-man timer, where a buddy's would not be fair. */
#ifndef NW_RELAY_H
#define NW_RELAY_H

#include <linux/types.h>

#if defined(CONFIG_X86_IO_APIC) && defined(CONFIG_NMIWATCH_WATCHDOG)
/* In the heartbeat of the buddy of @cpu. Returns until when that needs no sample from it. */
u64 nw_relay_visit(unsigned int cpu, u64 now);

/* The rest is for CPU 0, with interrupts off. */

/* The mean time between the ticks that are needed; zero for none. */
u64 nw_relay_period_ns(u64 now);

/* In the NMI of a tick that stands for @tick_ns. Returns whether CPU 0 is due a sample itself. */
bool nw_relay_tick(u64 tick_ns, u64 now);
#else
static inline u64 nw_relay_visit(unsigned int cpu, u64 now) { return 0; }
#endif

#endif
