// SPDX-License-Identifier: GPL-2.0
/* Masked loops of several shapes and in every context, for stacks that are read from memory. */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "shapes.h"

#define STEP_US 100

/* One at a time can use these. */
static const struct fault *shared_fault;
static bool shared_done;

/* It calls nothing, so it has no frame record, and only "release" ends it. */
static noinline __noclone void inject_bare_leaf(const struct fault *fault)
{
	while (atomic_read(&inject_releases) == fault->releases)
		cpu_relax();
}

static noinline __noclone void inject_leafs_caller(const struct fault *fault)
{
	inject_begun();
	inject_bare_leaf(fault);
	barrier();
}

/* Timer ticks leave their records just where its callees' would be. */
static noinline __noclone void inject_after_ticks(const struct fault *fault)
{
	unsigned long end = jiffies + HZ / 5;

	while (time_before(jiffies, end))
		cpu_relax();
	local_irq_disable();
	inject_begun();
	while (atomic_read(&inject_releases) == fault->releases)
		cpu_relax();
	local_irq_enable();
}

static void inject_ticked(const struct fault *fault)
{
	preempt_disable();
	inject_after_ticks(fault);
	preempt_enable();
}

static void inject_leaf(const struct fault *fault)
{
	local_irq_disable();
	inject_leafs_caller(fault);
	local_irq_enable();
}

static noinline __noclone void inject_delay_loop(const struct fault *fault)
{
	unsigned long flags;

	local_irq_save(flags);
	inject_begun();
	while (!fault_is_over(fault))
		udelay(STEP_US);
	local_irq_restore(flags);
}

static noinline __noclone void inject_short_wait(void)
{
	udelay(STEP_US);
	barrier();
}

static noinline __noclone void inject_long_wait(void)
{
	udelay(2 * STEP_US);
	barrier();
}

/* What other callees leave in its frame stays there. */
static noinline __noclone void inject_roomy_wait(void)
{
	char text[200];

	snprintf(text, sizeof(text), "%lu", jiffies);
	udelay(STEP_US);
	barrier_data(text);
}

static noinline void inject_retry_loop(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	while (!fault_is_over(fault)) {
		inject_short_wait();
		if (fault->arg)
			inject_roomy_wait();
		else
			inject_long_wait();
	}
	local_irq_enable();
}

#ifdef CONFIG_ARM64
/* The kernel's C is compiled without tail calls. */
asm(".pushsection .text\n"
"	.type inject_jump, %function\n"
"inject_jump:\n"
"	mov x16, x1\n"
"	br x16\n"
"	.size inject_jump, . - inject_jump\n"
"	.type inject_jump_twice, %function\n"
"inject_jump_twice:\n"
"	b inject_jump\n"
"	.size inject_jump_twice, . - inject_jump_twice\n"
"	.popsection\n");

static noinline void inject_tail_caller(const struct fault *fault)
{
	inject_jump_twice(fault, inject_delay_loop);
	barrier();
}
#endif

static __always_inline void loop_once(void)
{
	inject_delay_loop(shared_fault);
	WRITE_ONCE(shared_done, true);
}

static void prepare(const struct fault *fault)
{
	shared_fault = fault;
	WRITE_ONCE(shared_done, false);
}

static noinline __noclone void inject_await_loop(void)
{
	while (!READ_ONCE(shared_done))
		udelay(STEP_US);
}

/* Zero for the idle task. */
static pid_t pid_to_interrupt;

static enum hrtimer_restart inject_timer_callback(struct hrtimer *timer)
{
	if (current->pid != pid_to_interrupt && !fault_is_over(shared_fault)) {
		hrtimer_forward_now(timer, ms_to_ktime(5));
		return HRTIMER_RESTART;
	}
	loop_once();
	return HRTIMER_NORESTART;
}

/* It interrupts this task, or if ARG is 1 the idle task while that sleeps. */
static void inject_in_timer(const struct fault *fault)
{
	static struct hrtimer timer;

	prepare(fault);
	pid_to_interrupt = fault->arg ? 0 : current->pid;
	hrtimer_setup(&timer, inject_timer_callback, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, ms_to_ktime(50), HRTIMER_MODE_REL_PINNED_HARD);
	while (fault->arg && !READ_ONCE(shared_done))
		msleep(100);
	inject_await_loop();
	hrtimer_cancel(&timer);
}

static irqreturn_t inject_irq_handler(int irq, void *unused)
{
	loop_once();
	return IRQ_HANDLED;
}

static int shared_irq;

static void inject_raise_irq(struct irq_work *work)
{
	generic_handle_irq(shared_irq);
}

static void inject_in_irq(const struct fault *fault)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_raise_irq);

	prepare(fault);
	shared_irq = irq_alloc_desc(NUMA_NO_NODE);
	if (shared_irq < 0)
		return;
	irq_set_chip_and_handler(shared_irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(shared_irq, IRQ_NOREQUEST);
	if (!request_irq(shared_irq, inject_irq_handler, IRQF_NO_THREAD, KBUILD_MODNAME, NULL)) {
		irq_work_queue(&work);
		inject_await_loop();
		irq_work_sync(&work);
		free_irq(shared_irq, NULL);
	}
	irq_free_desc(shared_irq);
}

static void inject_nested_work(struct irq_work *work)
{
	loop_once();
}

static void inject_tasklet(struct tasklet_struct *tasklet)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_nested_work);

	/* An interrupt has got here before ksoftirqd. */
	if (shared_fault->arg == 1 && !object_is_on_stack(&work)) {
		tasklet_schedule(tasklet);
		return;
	}
	if (shared_fault->arg != 2) {
		loop_once();
		return;
	}
	irq_work_queue(&work);
	inject_await_loop();
	while (irq_work_is_busy(&work))
		cpu_relax();
}

static DECLARE_TASKLET(shared_tasklet, inject_tasklet);

static void inject_raise_softirq(struct irq_work *work)
{
	tasklet_schedule(&shared_tasklet);
}

/* After an interrupt. If ARG is 1, in ksoftirqd; if 2, in an interrupt of that softirq. */
static void inject_in_softirq(const struct fault *fault)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_raise_softirq);

	prepare(fault);
	if (fault->arg == 1)
		tasklet_schedule(&shared_tasklet);
	else
		irq_work_queue(&work);
	while (!READ_ONCE(shared_done))
		msleep(20);
	irq_work_sync(&work);
	tasklet_kill(&shared_tasklet);
}

const struct bug shape_bugs[] = {
	{ "leaf", inject_leaf },
	{ "ticked", inject_ticked },
	{ "delay", inject_delay_loop },
	{ "retry", inject_retry_loop },
#ifdef CONFIG_ARM64
	{ "tail_call", inject_tail_caller },
#endif
	{ "in_timer", inject_in_timer },
	{ "in_irq", inject_in_irq },
	{ "in_softirq", inject_in_softirq },
	{}
};
