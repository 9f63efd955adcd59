/* SPDX-License-Identifier: GPL-2.0 */
/* A walk over all tasks that lets others run in between. */
#ifndef NW_HUNG_WALK_H
#define NW_HUNG_WALK_H

#include <linux/sched.h>

/*
 * Calls @visit under RCU, by rising id. A task that comes meanwhile may be missed. May sleep.
 * Returns how long the visits took.
 */
u64 nw_walk_tasks(void (*visit)(struct task_struct *task, void *data), void *data);

#endif
