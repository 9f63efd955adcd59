// SPDX-License-Identifier: GPL-2.0
/* What all bugs share: telling the test that they are in place, and being told to end. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#include "fault.h"

atomic_t inject_releases;

static atomic_t begun;

void inject_release(void)
{
	atomic_inc(&inject_releases);
}

void inject_begun(void)
{
	atomic_inc(&begun);
}

int inject_nr_begun(void)
{
	return atomic_read(&begun);
}

struct job {
	void (*run)(const struct fault *fault);
	const struct fault *fault;
};

static int inject_thread(void *data)
{
	const struct job *job = data;

	job->run(job->fault);
	return 0;
}

void inject_in_thread(void (*run)(const struct fault *fault), const struct fault *fault)
{
	struct job job = { run, fault };
	struct task_struct *thread = kthread_create(inject_thread, &job, "inject");

	if (IS_ERR(thread))
		return;
	kthread_bind(thread, raw_smp_processor_id());
	get_task_struct(thread);
	wake_up_process(thread);
	while (!READ_ONCE(thread->exit_state))
		msleep(20);
	put_task_struct(thread);
}
