/* SPDX-License-Identifier: GPL-2.0 */
/* Which task is on another CPU, in a time that does not depend on how many tasks there are. */
#ifndef NW_TASK_H
#define NW_TASK_H

#include <linux/err.h>
#include <linux/percpu.h>
#include <linux/sched.h>

/* Under RCU. Returns the task; for an idle CPU that may be NULL; an ERR_PTR() if it is unknown. */
#ifdef CONFIG_ARM64
const struct task_struct *nw_running_task(unsigned int cpu);
#else
static inline const struct task_struct *nw_running_task(unsigned int cpu)
{
	return READ_ONCE(per_cpu(nw_current_task, cpu));
}
#endif

/* May sleep. It comes before any use, and cannot fail. */
#ifdef CONFIG_ARM64
void nw_task_setup(void);
#else
static inline void nw_task_setup(void) { }
#endif

#endif
