/* SPDX-License-Identifier: GPL-2.0 */
/* The stack of a CPU whose counter stands still as it waits for a spinlock. */
#ifndef NW_ARCH_WAITER_H
#define NW_ARCH_WAITER_H

#include <linux/sched.h>

#ifdef CONFIG_ARM64
/* In the heartbeat: note where this CPU's IRQ stack and idle task are. Neither is exported. */
void nw_arch_note_stacks(void);

/*
 * For a @cpu that gives no pulse, and @task on it, under RCU; NULL for its idle task. Returns how
 * many @frames there are: none if its memory shows no such wait. The wait may have just ended.
 */
unsigned int nw_find_waiter(const struct task_struct *task, unsigned int cpu, u64 *frames,
			    unsigned int max);
#else
/* A buddy's NMI wakes a waiter that has halted. */
static inline void nw_arch_note_stacks(void) { }

static inline unsigned int nw_find_waiter(const struct task_struct *task, unsigned int cpu,
					  u64 *frames, unsigned int max)
{
	return 0;
}
#endif

#endif
