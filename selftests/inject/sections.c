// SPDX-License-Identifier: GPL-2.0
/*
 * Brief sections, as drivers have them. Each bug makes one of ARG microseconds again and again,
 * and then logs the function that is to blame, how many there were, and their true lengths.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/timer.h>

#include "compat.h"
#include "sections.h"

#define REST_US		700
#define DEEP_CALLS	20

struct run {
	unsigned int us, count;
	u64 start_ns, worst_ns, total_ns;
	struct irq_work work;
	struct hrtimer hrtimer;
	struct timer_list timer;
	struct completion done;
};

static DEFINE_RAW_SPINLOCK(section_lock);

static __always_inline void begin(struct run *run)
{
	run->start_ns = ktime_get_mono_fast_ns();
}

static __always_inline void end(struct run *run)
{
	u64 ns = ktime_get_mono_fast_ns() - run->start_ns;

	run->count++;
	run->total_ns += ns;
	run->worst_ns = max(run->worst_ns, ns);
}

static __always_inline bool has_reached(const struct run *run, unsigned int percent)
{
	return ktime_get_mono_fast_ns() >= run->start_ns + run->us * NSEC_PER_USEC * percent / 100;
}

static __always_inline void delay(const struct run *run, unsigned int percent)
{
	while (!has_reached(run, percent))
		udelay(5);
}

/* The barriers keep calls from being tail calls. */
static noinline __noclone void inject_helper(const struct run *run, unsigned int percent)
{
	delay(run, percent);
	barrier();
}

static noinline __noclone void inject_deep_helper(const struct run *run, unsigned int depth)
{
	if (depth)
		inject_deep_helper(run, depth - 1);
	/* Under -icount udelay() lets the other CPUs run, and this keeps them waiting. */
	while (!has_reached(run, 100))
		;
	barrier();
}

/* Its unlock is a tail call, so it is gone from the stack by the time that interrupts come on. */
static noinline __noclone void inject_locked(struct run *run)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&section_lock, flags);
	begin(run);
	inject_helper(run, 100);
	end(run);
	raw_spin_unlock_irqrestore(&section_lock, flags);
}

static void inject_locked_caller(struct run *run)
{
	inject_locked(run);
	barrier();
}

static noinline __noclone void inject_saved(struct run *run)
{
	unsigned long flags;

	local_irq_save(flags);
	begin(run);
	inject_helper(run, 30);
	inject_deep_helper(run, DEEP_CALLS);
	end(run);
	local_irq_restore(flags);
}

static noinline __noclone void inject_other_caller(struct run *run)
{
	inject_saved(run);
	barrier();
}

static void inject_two_callers(struct run *run)
{
	if (run->count % 2)
		inject_other_caller(run);
	else
		inject_saved(run);
	barrier();
}

static noinline __noclone unsigned long inject_mask(void)
{
	unsigned long flags;

	local_irq_save(flags);
	return flags;
}

static noinline __noclone void inject_unmask(unsigned long flags)
{
	local_irq_restore(flags);
}

static noinline __noclone void inject_wrapped(struct run *run)
{
	unsigned long flags = inject_mask();

	begin(run);
	inject_helper(run, 100);
	end(run);
	inject_unmask(flags);
	barrier();
}

/* Beside "brief_locked" on another CPU, it does nothing but wait. */
static noinline __noclone void inject_contender(struct run *run)
{
	unsigned long flags;

	local_irq_save(flags);
	begin(run);
	raw_spin_lock(&section_lock);
	raw_spin_unlock(&section_lock);
	end(run);
	local_irq_restore(flags);
}

static noinline __noclone void inject_unpreemptible(struct run *run)
{
	preempt_disable();
	begin(run);
	delay(run, 100);
	end(run);
	preempt_enable();
	cond_resched();
}

static __always_inline void call_back(struct run *run)
{
	begin(run);
	inject_helper(run, 100);
	end(run);
	complete(&run->done);
	barrier();
}

static void inject_irq_callback(struct irq_work *work)
{
	call_back(container_of(work, struct run, work));
}

static enum hrtimer_restart inject_hrtimer_callback(struct hrtimer *timer)
{
	call_back(container_of(timer, struct run, hrtimer));
	return HRTIMER_NORESTART;
}

static void inject_timer_callback(struct timer_list *timer)
{
	call_back(container_of(timer, struct run, timer));
}

static void raise_irq(struct run *run)
{
	irq_work_queue(&run->work);
	wait_for_completion(&run->done);
}

static void start_hrtimer(struct run *run)
{
	hrtimer_start(&run->hrtimer, 100 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_HARD);
	wait_for_completion(&run->done);
}

static void start_timer(struct run *run)
{
	mod_timer(&run->timer, jiffies);
	wait_for_completion(&run->done);
}

static void repeat(const struct fault *fault, void (*step)(struct run *run), const void *culprit,
		   bool rests)
{
	struct run *run = kzalloc(sizeof(*run), GFP_KERNEL);

	if (!run)
		return;
	run->us = fault->arg;
	run->work = IRQ_WORK_INIT_HARD(inject_irq_callback);
	init_completion(&run->done);
	hrtimer_setup(&run->hrtimer, inject_hrtimer_callback, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	timer_setup(&run->timer, inject_timer_callback, TIMER_PINNED);
	inject_begun();
	do {
		if (rests)
			usleep_range(REST_US, REST_US);
		step(run);
	} while (!fault_is_over(fault));
	irq_work_sync(&run->work);
	hrtimer_cancel(&run->hrtimer);
	timer_delete_sync(&run->timer);
	pr_info("%ps had %u sections, of %llu us at worst and %llu us in all\n", culprit,
		run->count, run->worst_ns / NSEC_PER_USEC, run->total_ns / NSEC_PER_USEC);
	kfree(run);
}

#define BRIEF(name, step, culprit, rests) \
	static void name(const struct fault *fault) { repeat(fault, step, culprit, rests); }

BRIEF(brief_locked, inject_locked_caller, inject_locked, true)
BRIEF(brief_saved, inject_two_callers, inject_saved, true)
BRIEF(brief_wrapped, inject_wrapped, inject_wrapped, true)
BRIEF(brief_contender, inject_contender, inject_contender, true)
BRIEF(brief_irq, raise_irq, inject_irq_callback, true)
BRIEF(brief_hrtimer, start_hrtimer, inject_hrtimer_callback, true)
BRIEF(brief_timer, start_timer, inject_timer_callback, true)
BRIEF(brief_unpreemptible, inject_unpreemptible, inject_unpreemptible, true)
BRIEF(run_locked, inject_locked_caller, inject_locked, false)
BRIEF(run_unpreemptible, inject_unpreemptible, inject_unpreemptible, false)

const struct bug section_bugs[] = {
	{ "brief_locked", brief_locked },
	{ "brief_saved", brief_saved },
	{ "brief_wrapped", brief_wrapped },
	{ "brief_contender", brief_contender },
	{ "brief_irq", brief_irq },
	{ "brief_hrtimer", brief_hrtimer },
	{ "brief_timer", brief_timer },
	{ "brief_unpreemptible", brief_unpreemptible },
	{ "run_locked", run_locked },
	{ "run_unpreemptible", run_unpreemptible },
	{}
};
