/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which work item, queue or thread a task waits for, and what a worker runs. As with locks.h, no
 * lock is taken, and an answer counts only if a second one agrees. What is not known is zero.
 */
#ifndef NW_COMPAT_WORKERS_H
#define NW_COMPAT_WORKERS_H

#include "compat/sleeper.h"

/**
 * struct nw_work - a work item, and where it is
 * @item: its address
 * @function: what it runs
 * @worker: the task that runs it
 * @lane: the part of its queue for one pool; the kernel's pool_workqueue
 * @queue: its workqueue
 * @pool: the workers that are to run it
 * @cpu: theirs; negative if they are unbound
 * @held_back: it waits for others of its queue, which may have only so many active
 */
struct nw_work {
	u64 item;
	u64 function;
	u64 worker;
	u64 lane;
	u64 queue;
	u64 pool;
	int cpu;
	bool held_back;
};

/* The completion that it alone waits for. */
u64 nw_awaited_completion(const struct nw_sleeper *sleeper);

/* For the completion in flush_work() and the like. May sleep. */
struct nw_work nw_flushed_work(u64 completion);

/* Whether one that was yet to run has got further since. */
bool nw_work_has_moved(const struct nw_work *work);

/* Before Linux 6.10, the work item of a task that is the second to cancel it. */
u64 nw_cancelled_work(const struct nw_sleeper *sleeper);

/* For the completion in a flush of a whole queue. */
u64 nw_flushed_queue(u64 completion, const struct nw_sleeper *sleeper);

/* The thread, for the completion in kthread_flush_work() and the like. */
u64 nw_flushed_kthread_worker(u64 completion);

/* These are under RCU. */
struct nw_work nw_current_work(struct task_struct *task);
/* Whether the completion in kthread_stop() or kthread_park() is that of @task. */
bool nw_is_awaited_kthread(const struct task_struct *task, u64 completion);

#endif
