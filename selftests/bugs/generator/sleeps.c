// SPDX-License-Identifier: GPL-2.0
/* The code of each way to wait asleep: what the holder does, and what the waiter does. */
#include "sleeps.h"
#include "text.h"

struct calls {
	const char *lock, *unlock;
};

static const struct calls mutex = { "mutex_lock", "mutex_unlock" };
static const struct calls rt_mutex = { "rt_mutex_lock", "rt_mutex_unlock" };
static const struct calls reading = { "down_read", "up_read" };
static const struct calls writing = { "down_write", "up_write" };

static const struct {
	const char *type, *init;
	const struct calls *holder, *waiter;
} locks[NR_WAYS] = {
	[WAY_MUTEX] = { "struct mutex", "mutex_init", &mutex, &mutex },
	[WAY_RT_MUTEX] = { "struct rt_mutex", "rt_mutex_init", &rt_mutex, &rt_mutex },
	[WAY_DOWN_READ] = { "struct rw_semaphore", "init_rwsem", &writing, &reading },
	[WAY_DOWN_WRITE] = { "struct rw_semaphore", "init_rwsem", &writing, &writing },
	[WAY_READERS] = { "struct rw_semaphore", "init_rwsem", &reading, &writing },
	[WAY_BEHIND] = { .waiter = &reading },
};

const char *sleeping_lock_type(const struct part *part)
{
	return locks[part->held].type;
}

void put_sleeping_lock_init(const struct part *part)
{
	put("\t%s(&$L);\n", locks[part->held].init);
}

void put_wrappers(const struct part *part)
{
	if (!part->wraps)
		return;
	put("static noinline void $P_get$N(struct $P_dev *dev)\n{\n"
	    "\t%s(&$L);\n\tdev->events++;\n}\n\n", locks[part->held].holder->lock);
	put("static noinline void $P_put$N(struct $P_dev *dev)\n{\n"
	    "\tdev->events++;\n\t%s(&$L);\n}\n\n", locks[part->held].holder->unlock);
}

void put_sleeping_take(const struct part *part)
{
	if (part->wraps)
		put("\t$P_get$N(dev);\n");
	else if (is_sleeping_lock(part->held))
		put("\t%s(&$L);\n", locks[part->held].holder->lock);
	else if (is_rcu(part->held))
		put("\trcu_read_lock();\n");
}

void put_sleeping_drop(const struct part *part)
{
	if (part->wraps)
		put("\t$P_put$N(dev);\n");
	else if (is_sleeping_lock(part->held))
		put("\t%s(&$L);\n", locks[part->held].holder->unlock);
	else if (is_rcu(part->held))
		put("\trcu_read_unlock();\n");
}

static void put_section(const struct calls *calls, bool killable)
{
	if (killable)
		put("\tif (%s_killable(&$W)) {\n\t\tdev->errors++;\n\t} else {\n"
		    "\t\tdev->bytes += arg;\n\t\t%s(&$W);\n\t}\n", calls->lock, calls->unlock);
	else
		put("\t%s(&$W);\n\tdev->bytes += arg;\n\t%s(&$W);\n", calls->lock, calls->unlock);
}

void put_sleeping_wait(const struct part *holder, const struct part *part)
{
	switch (holder->held) {
	case WAY_FLUSH:
		put("\tflush_work(&dev->job$A);\n");
		break;
	case WAY_CANCEL:
		put("\tcancel_work_sync(&dev->job$A);\n");
		break;
	case WAY_QUEUED:
		put("\tqueue_work(dev->queue$A, &dev->sequel$A);\n\tflush_work(&dev->sequel$A);\n");
		break;
	case WAY_FLUSH_QUEUE:
		put("\tflush_workqueue(dev->queue$A);\n");
		break;
	case WAY_RCU:
		put("\tsynchronize_rcu();\n");
		break;
	case WAY_EXPEDITED:
		put("\tsynchronize_rcu_expedited();\n");
		break;
	case WAY_THREAD:
		put("\tkthread_stop(stage_thread($A));\n");
		break;
	default:
		put_section(locks[holder->held].waiter, part->killable);
	}
}

void put_passing_read(void)
{
	put_section(&reading, false);
}

/*
 * One that returns at once leaves the lock held, and only hides that from lockdep. Any other drops
 * it, but only once the bug is over: until then it is not on its way to, or that would be no leak.
 */
void put_mend(const struct part *part)
{
	put("static void $P_mend(void)\n{\n\tstruct $P_dev *dev = $P_devs[0];\n\n");
	if (part->afterwards == RETURNS) {
		put("\tlock_release(&$L.dep_map, _THIS_IP_);\n");
	} else {
		put("\tif (READ_ONCE(dev->ready$N))\n\t");
		put_sleeping_drop(part);
	}
	put("}\n\n");
}

void put_queue_fields(const struct part *part)
{
	if (part->queue != SYSTEM_QUEUE)
		put("\tstruct workqueue_struct *queue$N;\n");
	if (part->held == WAY_QUEUED)
		put("\tstruct work_struct sequel$N;\n");
}

/* An innocent item that ends shares the queue that is being flushed, if it can. */
static int queue_to_share(const struct bug *bug, const struct part *part)
{
	for (int i = 0; part->deed == REQUEUES && bug->shared && i < bug->nr_parts; i++) {
		if (bug->parts[i].held == WAY_FLUSH_QUEUE && bug->parts[i].queue == OWN_QUEUE)
			return i;
	}
	return NOBODY;
}

void put_queue_init(const struct bug *bug, const struct part *part)
{
	int owner = queue_to_share(bug, part);

	if (owner != NOBODY)
		put("\tdev->queue$N = dev->queue%d;\n", owner);
	else if (part->queue != SYSTEM_QUEUE)
		put("\tdev->queue$N = stage_queue(%s);\n",
		    part->queue == ORDERED_QUEUE ? "true" : "false");
	if (part->held == WAY_QUEUED)
		put("\tINIT_WORK(&dev->sequel$N, %s);\n", part->sequel.name);
	put("\tINIT_WORK(&dev->job$N, %s);\n", part->calls[0].name);
	put("\tstage_queued($N, %s, &dev->job$N);\n",
	    part->queue == SYSTEM_QUEUE ? "NULL" : "dev->queue$N");
}

void put_sequel(const struct part *part)
{
	if (part->held == WAY_QUEUED)
		put("static void %s(struct work_struct *job)\n{\n"
		    "\tcontainer_of(job, struct $P_dev, sequel$N)->events++;\n}\n\n",
		    part->sequel.name);
}
