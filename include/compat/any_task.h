/* SPDX-License-Identifier: GPL-2.0 */
/* Finding any task, and reading what the scheduler keeps of it. Any context, under RCU. */
#ifndef NW_COMPAT_ANY_TASK_H
#define NW_COMPAT_ANY_TASK_H

#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "arch/peek.h"

static inline struct task_struct *nw_task_with(u32 tid)
{
	return pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
}

/* For an address that may be anything. NULL unless a task is there that has not been reaped. */
static inline struct task_struct *nw_task_at(u64 address)
{
	u32 tid = nw_u32_at(address + offsetof(struct task_struct, pid));
	struct task_struct *task = nw_task_with(tid);

	return (u64)task == address ? task : NULL;
}

static inline unsigned long nw_switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Its place in an rt_mutex's queue, or zero. The first there spins while the owner runs. */
static inline u64 nw_rt_waiter_of(const struct task_struct *task)
{
#ifdef CONFIG_RT_MUTEXES
	return (u64)READ_ONCE(task->pi_blocked_on);
#else
	return 0;
#endif
}

static inline bool nw_is_migration_disabled(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->migration_disabled);
#else
	return false;
#endif
}

/*
 * How long ago it last got a CPU; zero if that is not known, or @task is NULL. The scheduler's
 * clock is read from the caller, which must have slept lately.
 */
static inline u64 nw_since_last_run_ns(const struct task_struct *task)
{
#ifdef CONFIG_SCHED_INFO
	u64 now = current->sched_info.last_arrival;
	u64 then = task ? READ_ONCE(task->sched_info.last_arrival) : 0;

	return then && then < now ? now - then : 0;
#else
	return 0;
#endif
}

#endif
