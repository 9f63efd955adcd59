// SPDX-License-Identifier: GPL-2.0
/* The list of tasks cannot be taken up again once RCU is dropped. The table of ids can. */
#include <linux/pid_namespace.h>
#include <linux/radix-tree.h>

#include "clock.h"
#include "walk.h"

/* A visit may allocate. */
#define BATCH 32

/* Returns the id to go on from, or zero at the end. */
static unsigned long walk_batch(unsigned long first,
				void (*visit)(struct task_struct *task, void *data), void *data)
{
	struct radix_tree_iter iter;
	unsigned int count = 0;
	void __rcu **slot;

	radix_tree_for_each_slot(slot, &init_pid_ns.idr.idr_rt, &iter, first) {
		struct pid *pid = radix_tree_deref_slot(slot);
		struct task_struct *task;

		if (radix_tree_deref_retry(pid))
			return iter.index + !iter.index;
		task = pid_task(pid, PIDTYPE_PID);
		if (task)
			visit(task, data);
		if (++count == BATCH)
			return iter.index + 1;
	}
	return 0;
}

u64 nw_walk_tasks(void (*visit)(struct task_struct *task, void *data), void *data)
{
	u64 took_ns = 0;

	for (unsigned long next = 1; next; cond_resched()) {
		u64 start_ns = nw_now();

		rcu_read_lock();
		next = walk_batch(next, visit, data);
		rcu_read_unlock();
		took_ns += nw_now() - start_ns;
	}
	return took_ns;
}
