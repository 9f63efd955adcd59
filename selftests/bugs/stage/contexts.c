// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a part of a bug on its CPU: as a thread, system call, work item, timer, tasklet, hrtimer or
 * handler.
 */
#include <linux/delay.h>
#include <linux/irq.h>
#include <linux/kthread.h>
#include <linux/of.h>
#include <linux/of_irq.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "contexts.h"

/* The parallel port's. */
#define SPARE_ISA_IRQ 7

/* Only the controller writes these. */
static struct context {
	enum { TASK, SYSCALL, WORK, TIMER, TASKLET, HRTIMER, HANDLER } kind;
	int cpu;
	/* The work item, timer or tasklet; or the argument of one of the functions below. */
	void *job;
	int (*run)(void *data);
	irq_handler_t handler;
	/* NULL for the system's. */
	struct workqueue_struct *queue;
	struct task_struct *threads[STAGE_MAX_CROWD];
	int nr_threads, nr_launched;
	unsigned int irq;
	bool requested;
} contexts[STAGE_MAX_PARTS];

/* The system call that is launched. Whoever exchanges this for NULL has it to itself. */
static const struct context *call;
static DECLARE_WAIT_QUEUE_HEAD(callers);
static DECLARE_COMPLETION(returned);

void stage_task(int part, int (*run)(void *data), void *data)
{
	contexts[part] = (struct context){ .kind = TASK, .job = data, .run = run };
}

void stage_syscall(int part, int (*run)(void *data), void *data)
{
	contexts[part] = (struct context){ .kind = SYSCALL, .job = data, .run = run };
}

void stage_work(int part, work_func_t run, struct work_struct *work)
{
	INIT_WORK(work, run);
	stage_queued(part, NULL, work);
}

void stage_queued(int part, struct workqueue_struct *queue, struct work_struct *work)
{
	contexts[part] = (struct context){ .kind = WORK, .job = work, .queue = queue };
}

struct task_struct *stage_thread(int part)
{
	return contexts[part].threads[0];
}

void stage_timer(int part, void (*run)(struct timer_list *timer), struct timer_list *timer)
{
	timer_setup(timer, run, TIMER_PINNED);
	contexts[part] = (struct context){ .kind = TIMER, .job = timer };
}

void stage_tasklet(int part, void (*run)(struct tasklet_struct *tasklet),
		   struct tasklet_struct *tasklet)
{
	tasklet_setup(tasklet, run);
	contexts[part] = (struct context){ .kind = TASKLET, .job = tasklet };
}

void stage_hrtimer(int part, enum hrtimer_restart (*run)(struct hrtimer *timer),
		   struct hrtimer *timer)
{
	hrtimer_setup(timer, run, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	contexts[part] = (struct context){ .kind = HRTIMER, .job = timer };
}

/* QEMU's virt board fills its virtio slots from the last, so the first is empty. */
static unsigned int spare_irq(void)
{
	struct device_node *slot = of_find_compatible_node(NULL, NULL, "virtio,mmio");
	unsigned int irq = slot ? irq_of_parse_and_map(slot, 0) : 0;

	of_node_put(slot);
	return IS_ENABLED(CONFIG_X86) ? SPARE_ISA_IRQ : irq;
}

unsigned int stage_irq(int part, irq_handler_t run, void *data)
{
	contexts[part] = (struct context){
		.kind = HANDLER, .job = data, .handler = run, .irq = spare_irq(),
	};
	return contexts[part].irq;
}

/* "Scheduling while atomic" resets the count, and the unlock would take it below zero. */
void stage_woken(void)
{
	if (!preempt_count())
		preempt_disable();
}

static int context_thread(void *data)
{
	const struct context *context = data;

	context->run(context->job);
	/* A lock that was leaked has left it raised. */
	if (preempt_count())
		preempt_enable();
	return 0;
}

int context_serve(void)
{
	const struct context *context;
	int error = wait_event_interruptible(callers, (context = xchg(&call, NULL)));

	if (error)
		return error;
	context->run(context->job);
	complete(&returned);
	return 0;
}

static void launch_call(struct context *context)
{
	context->nr_launched++;
	/* The set-up comes first. Pairs with context_serve(). */
	smp_store_release(&call, context);
	wake_up(&callers);
}

int context_prepare(int part, int cpu, int crowd)
{
	struct context *context = &contexts[part];
	struct task_struct *thread;
	int error = 0;

	context->cpu = cpu;
	while (context->kind == TASK && context->nr_threads < crowd) {
		thread = kthread_create(context_thread, context, "acme/%d", cpu);
		if (IS_ERR(thread))
			return PTR_ERR(thread);
		kthread_bind(thread, cpu);
		context->threads[context->nr_threads++] = get_task_struct(thread);
	}
	if (context->kind == HANDLER) {
		error = irq_set_affinity(context->irq, cpumask_of(cpu)) ?:
			request_irq(context->irq, context->handler, 0, "acme", context->job);
		context->requested = !error;
	}
	return error;
}

static void launch_here(void *data)
{
	const struct context *context = data;
	struct irq_data *line;

	switch (context->kind) {
	case TIMER:
		mod_timer(context->job, jiffies);
		break;
	case TASKLET:
		tasklet_schedule(context->job);
		break;
	case HRTIMER:
		hrtimer_start(context->job, 200 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED);
		break;
	default:
		line = irq_get_irq_data(context->irq);
		line->chip->irq_retrigger(line);
	}
}

void context_launch(int part)
{
	struct context *context = &contexts[part];

	if (context->kind == TASK)
		wake_up_process(context->threads[context->nr_launched++]);
	else if (context->kind == SYSCALL)
		launch_call(context);
	else if (context->queue)
		queue_work_on(context->cpu, context->queue, context->job);
	else if (context->kind == WORK)
		schedule_work_on(context->cpu, context->job);
	else
		smp_call_function_single(context->cpu, launch_here, context, false);
}

/* A thread can be stopped only once, and some bugs do that themselves. */
static void join_threads(const struct context *context)
{
	for (int i = 0; i < context->nr_threads; i++) {
		if (i >= context->nr_launched)
			kthread_stop(context->threads[i]);
		while (!READ_ONCE(context->threads[i]->exit_state))
			usleep_range(1000, 1100);
	}
}

void context_join(int part)
{
	struct context *context = &contexts[part];

	switch (context->kind) {
	case TASK:
		join_threads(context);
		break;
	case SYSCALL:
		if (context->nr_launched && !xchg(&call, NULL))
			wait_for_completion(&returned);
		break;
	case WORK:
		/* It may have queued itself again. */
		while (flush_work(context->job))
			;
		break;
	case TIMER:
		timer_delete_sync(context->job);
		break;
	case TASKLET:
		tasklet_kill(context->job);
		break;
	case HRTIMER:
		hrtimer_cancel(context->job);
		break;
	case HANDLER:
		synchronize_irq(context->irq);
	}
}

void context_free(int part)
{
	struct context *context = &contexts[part];

	while (context->nr_threads)
		put_task_struct(context->threads[--context->nr_threads]);
	if (context->requested)
		free_irq(context->irq, context->job);
}
