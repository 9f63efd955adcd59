// SPDX-License-Identifier: GPL-2.0
/* Waits for completions, work items, kernel threads and RCU; and threads that are merely idle. */
#include <linux/kthread.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "crowd.h"
#include "nap.h"
#include "threads.h"

/* It holds nothing, so nobody waits for it. */
static noinline void inject_sleep(const struct fault *fault)
{
	inject_begun();
	sleep_until_over(fault);
}

static void sleep_in_crowd(void *fault)
{
	inject_sleep(fault);
}

/* As "sleep", but in a kernel thread, which does not hold up a suspend. */
static void inject_thread_sleep(const struct fault *fault)
{
	struct crowd crowd;

	crowd_start(&crowd, 1, sleep_in_crowd, (void *)fault);
	idle_until_over(fault);
	crowd_join(&crowd);
}

/* A work item or a thread that does not finish. It is freed as soon as it has. */
struct laggard {
	struct work_struct work;
	struct completion started;
	const struct fault *fault;
};

static noinline void inject_stuck_work(struct work_struct *work)
{
	struct laggard *laggard = container_of(work, struct laggard, work);

	complete(&laggard->started);
	poll_until_over(laggard->fault);
}

static struct laggard *new_laggard(const struct fault *fault)
{
	struct laggard *laggard = kzalloc(sizeof(*laggard), GFP_KERNEL);

	if (laggard) {
		INIT_WORK(&laggard->work, inject_stuck_work);
		init_completion(&laggard->started);
		laggard->fault = fault;
	}
	return laggard;
}

/* ARG is 0 for flush_work(), 1 for cancel_work_sync(), and 2 for a flush of the queue. */
static noinline void inject_flush(const struct fault *fault)
{
	struct workqueue_struct *queue = alloc_ordered_workqueue("inject", 0);
	struct laggard *laggard = new_laggard(fault);

	if (queue && laggard) {
		queue_work(queue, &laggard->work);
		wait_for_completion(&laggard->started);
		inject_begun();
		if (fault->arg == 0)
			flush_work(&laggard->work);
		else if (fault->arg == 1)
			cancel_work_sync(&laggard->work);
		else
			flush_workqueue(queue);
	}
	kfree(laggard);
	if (queue)
		destroy_workqueue(queue);
}

#define BACKLOG 5000

static noinline void inject_passing_work(struct work_struct *work)
{
	if (!fault_is_over(container_of(work, struct laggard, work)->fault))
		usleep_range(2000, 2100);
}

/* A flush of a queue that gets on, but has ten seconds' worth of short items. */
static noinline void inject_backlog(const struct fault *fault)
{
	struct workqueue_struct *queue = alloc_ordered_workqueue("inject", 0);
	struct laggard *items = kvcalloc(BACKLOG, sizeof(*items), GFP_KERNEL);

	if (queue && items) {
		for (int i = 0; i < BACKLOG; i++, cond_resched()) {
			INIT_WORK(&items[i].work, inject_passing_work);
			items[i].fault = fault;
			queue_work(queue, &items[i].work);
		}
		inject_begun();
		flush_workqueue(queue);
	}
	kvfree(items);
	if (queue)
		destroy_workqueue(queue);
}

static noinline int inject_deaf_thread(void *data)
{
	struct laggard *laggard = data;

	complete(&laggard->started);
	poll_until_over(laggard->fault);
	while (!kthread_should_stop())
		schedule_timeout_idle(1);
	return 0;
}

static noinline void inject_stop_thread(const struct fault *fault)
{
	struct laggard *laggard = new_laggard(fault);
	struct task_struct *thread;

	if (!laggard)
		return;
	thread = kthread_run(inject_deaf_thread, laggard, "inject_deaf");
	if (!IS_ERR(thread)) {
		wait_for_completion(&laggard->started);
		inject_begun();
		kthread_stop(thread);
	}
	kfree(laggard);
}

static noinline void inject_rcu_spin(const struct fault *fault)
{
	rcu_read_lock();
	inject_begun();
	burn_until_over(fault);
	rcu_read_unlock();
}

static noinline void inject_rcu_wait(const struct fault *fault)
{
	inject_begun();
	synchronize_rcu();
	/* Or the call would be a jump, and this function not on the stack. */
	barrier();
}

static DECLARE_WAIT_QUEUE_HEAD(never_woken);

static int inject_idle_thread(void *unused)
{
	while (!kthread_should_stop()) {
		wait_event_idle(never_woken, kthread_should_stop() || kthread_should_park());
		if (kthread_should_park())
			kthread_parkme();
	}
	return 0;
}

/* As drivers did before there was TASK_IDLE. */
static int inject_old_thread(void *unused)
{
	wait_event(never_woken, kthread_should_stop());
	return 0;
}

/* One of each way in which a kernel thread has nothing to do. */
static void inject_idle_threads(const struct fault *fault)
{
	struct task_struct *threads[] = {
		kthread_run(inject_idle_thread, NULL, "inject_parked"),
		kthread_run(inject_idle_thread, NULL, "inject_idle"),
		kthread_run(inject_old_thread, NULL, "inject_old"),
		kthread_create(inject_idle_thread, NULL, "inject_unwoken"),
	};

	if (!IS_ERR(threads[0]))
		kthread_park(threads[0]);
	inject_begun();
	idle_until_over(fault);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		if (!IS_ERR(threads[i]))
			kthread_stop(threads[i]);
	}
}

static void stand_by(void *over)
{
	wait_for_completion_interruptible(over);
}

/* ARG tasks that sleep interruptibly, as most do on any machine. */
static void inject_bystanders(const struct fault *fault)
{
	DECLARE_COMPLETION_ONSTACK(over);
	struct crowd crowd;

	if (crowd_start(&crowd, fault->arg, stand_by, &over)) {
		inject_begun();
		idle_until_over(fault);
	}
	complete_all(&over);
	crowd_join(&crowd);
}

const struct bug thread_bugs[] = {
	{ "sleep", inject_sleep },
	{ "thread_sleep", inject_thread_sleep },
	{ "flush", inject_flush },
	{ "backlog", inject_backlog },
	{ "stop_thread", inject_stop_thread },
	{ "rcu_spin", inject_rcu_spin },
	{ "rcu_wait", inject_rcu_wait },
	{ "idle_threads", inject_idle_threads },
	{ "bystanders", inject_bystanders },
	{}
};
