// SPDX-License-Identifier: GPL-2.0
/* Many tasks for one bug. As processes they would take far longer to start, and flood the log. */
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "crowd.h"

static int crowd_member(void *data)
{
	struct crowd *crowd = data;

	atomic_inc(&crowd->started);
	crowd->run(crowd->data);
	atomic_inc(&crowd->finished);
	return 0;
}

static void await_all(const struct crowd *crowd, const atomic_t *count)
{
	while (atomic_read(count) < crowd->size)
		schedule_timeout_idle(HZ / 50);
}

bool crowd_start(struct crowd *crowd, unsigned int size, void (*run)(void *data), void *data)
{
	*crowd = (struct crowd) { .run = run, .data = data };
	crowd->threads = kvcalloc(size, sizeof(*crowd->threads), GFP_KERNEL | __GFP_NOWARN);
	while (crowd->threads && crowd->size < size) {
		struct task_struct *thread = kthread_create(crowd_member, crowd, "inject_crowd");

		if (IS_ERR(thread))
			break;
		crowd->threads[crowd->size++] = get_task_struct(thread);
		wake_up_process(thread);
	}
	await_all(crowd, &crowd->started);
	return crowd->size == size;
}

void crowd_join(struct crowd *crowd)
{
	await_all(crowd, &crowd->finished);
	for (unsigned int i = 0; i < crowd->size; i++) {
		kthread_stop(crowd->threads[i]);
		put_task_struct(crowd->threads[i]);
		cond_resched();
	}
	kvfree(crowd->threads);
}
