/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of idle time, under the cycles source. Only for this CPU, with interrupts off. */
#ifndef NW_IDLE_H
#define NW_IDLE_H

#include <linux/ptrace.h>

/* Nothing is owed for the time before now. */
void nw_idle_start(void);

/* In the heartbeat. Returns when to be called again. */
u64 nw_idle_sample(struct pt_regs *regs, u64 overflow_period_ns, u32 *seed, u64 now);

#endif
