// SPDX-License-Identifier: GPL-2.0
/* Bugs that take interrupts, and keep the scheduler out. */
#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/timer.h>

#include "unyielding.h"

#define PAUSE_US 100

static noinline __noclone void inject_pause(void)
{
	udelay(PAUSE_US);
	barrier();
}

/* Only a preemptible kernel can take the CPU from it. */
static noinline __noclone void inject_dawdle(const struct fault *fault)
{
	inject_begun();
	while (!fault_is_over(fault))
		inject_pause();
}

/* Gives way after each ARG ms, or never. */
static __always_inline void dawdle_in_parts(const struct fault *fault, bool asked)
{
	while (!fault_is_over(fault)) {
		struct fault part = fault_within(fault, fault->arg);

		preempt_disable();
		if (asked) {
			set_tsk_need_resched(current);
			set_preempt_need_resched();
		}
		inject_dawdle(&part);
		preempt_enable();
		cond_resched();
	}
}

static void inject_atomic(const struct fault *fault)
{
	dawdle_in_parts(fault, false);
}

/* Each part begins with a request to reschedule, such as RCU or a wake-up makes. */
static void inject_atomic_asked(const struct fault *fault)
{
	dawdle_in_parts(fault, true);
}

static noinline __noclone void inject_masked_part(const struct fault *part)
{
	local_irq_disable();
	burn_until_over(part);
	local_irq_enable();
}

/* Lets interrupts in after each ARG ms, and nothing else. */
static noinline void inject_atomic_masked(const struct fault *fault)
{
	preempt_disable();
	inject_begun();
	while (!fault_is_over(fault)) {
		struct fault part = fault_within(fault, fault->arg);

		inject_masked_part(&part);
	}
	preempt_enable();
}

/* Has interrupts off for all but the first ARG ms. */
static void inject_atomic_then_masked(const struct fault *fault)
{
	struct fault part = fault_within(fault, fault->arg);

	preempt_disable();
	inject_dawdle(&part);
	inject_masked_part(fault);
	preempt_enable();
}

/* One at a time can use this. */
static const struct fault *timers_fault;

static noinline void inject_slow_timer(struct timer_list *timer)
{
	inject_begun();
	burn_until_over(timers_fault);
	/* Pairs with the acquire in inject_timer_on_idle(). */
	smp_store_release(&timers_fault, NULL);
}

static DEFINE_TIMER(slow_timer, inject_slow_timer);

/* In a softirq of a CPU that is otherwise idle. */
static void inject_timer_on_idle(const struct fault *fault)
{
	timers_fault = fault;
	slow_timer.expires = jiffies + HZ / 50;
	add_timer_on(&slow_timer, raw_smp_processor_id());
	/* Pairs with the release in inject_slow_timer(). */
	while (smp_load_acquire(&timers_fault))
		msleep(100);
}

const struct bug unyielding_bugs[] = {
	{ "dawdle", inject_dawdle },
	{ "atomic", inject_atomic },
	{ "atomic_asked", inject_atomic_asked },
	{ "atomic_masked", inject_atomic_masked },
	{ "atomic_then_masked", inject_atomic_then_masked },
	{ "timer_on_idle", inject_timer_on_idle },
	{}
};
