// SPDX-License-Identifier: GPL-2.0
/* Runs a part of a bug on its CPU: as a thread, work item, timer, tasklet, hrtimer or handler. */
#include <linux/irq.h>
#include <linux/kthread.h>
#include <linux/of.h>
#include <linux/of_irq.h>
#include <linux/sched/task.h>

#include "contexts.h"

/* The parallel port's. */
#define SPARE_ISA_IRQ 7

/* Only the controller writes these. */
static struct context {
	enum { TASK, WORK, TIMER, TASKLET, HRTIMER, HANDLER } kind;
	int cpu;
	/* The work item, timer or tasklet; or the argument of one of the functions below. */
	void *job;
	int (*run)(void *data);
	irq_handler_t handler;
	struct task_struct *thread;
	unsigned int irq;
	bool requested;
} contexts[STAGE_MAX_PARTS];

void stage_task(int part, int (*run)(void *data), void *data)
{
	contexts[part] = (struct context){ .kind = TASK, .job = data, .run = run };
}

void stage_work(int part, work_func_t run, struct work_struct *work)
{
	INIT_WORK(work, run);
	contexts[part] = (struct context){ .kind = WORK, .job = work };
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
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	timer->function = run;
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

int context_prepare(int part, int cpu)
{
	struct context *context = &contexts[part];
	struct task_struct *thread;
	int error = 0;

	context->cpu = cpu;
	if (context->kind == TASK) {
		thread = kthread_create(context_thread, context, "acme/%d", cpu);
		if (IS_ERR(thread))
			return PTR_ERR(thread);
		kthread_bind(thread, cpu);
		context->thread = get_task_struct(thread);
	} else if (context->kind == HANDLER) {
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
		wake_up_process(context->thread);
	else if (context->kind == WORK)
		schedule_work_on(context->cpu, context->job);
	else
		smp_call_function_single(context->cpu, launch_here, context, false);
}

void context_join(int part)
{
	struct context *context = &contexts[part];

	switch (context->kind) {
	case TASK:
		if (context->thread)
			kthread_stop(context->thread);
		break;
	case WORK:
		flush_work(context->job);
		break;
	case TIMER:
		del_timer_sync(context->job);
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

	if (context->thread)
		put_task_struct(context->thread);
	if (context->requested)
		free_irq(context->irq, context->job);
}
