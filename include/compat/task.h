/* SPDX-License-Identifier: GPL-2.0 */
/* No CPU's current task is exported, so this searches all tasks. */
#ifndef NW_TASK_H
#define NW_TASK_H

#include <linux/sched/signal.h>

/* Under RCU. Returns NULL if the CPU is idle. */
static inline const struct task_struct *nw_find_running_task(unsigned int cpu)
{
#ifdef CONFIG_SMP
	struct task_struct *process, *thread;

	for_each_process_thread(process, thread) {
		if (READ_ONCE(thread->on_cpu) && task_cpu(thread) == cpu)
			return thread;
	}
	return NULL;
#else
	return is_idle_task(current) ? NULL : current;
#endif
}

#endif
