// SPDX-License-Identifier: GPL-2.0
/* Bugs that keep interrupts off all by themselves. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "masked.h"

static noinline void inject_spin(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	burn_until_over(fault);
	local_irq_enable();
}

/* Only time in which this vCPU runs counts towards its MS, unless that takes 30 s longer. */
static noinline void inject_grind(const struct fault *fault)
{
	u64 last_ns = ktime_get_mono_fast_ns();
	struct fault rest = *fault;

	local_irq_disable();
	inject_begun();
	do {
		u64 now;

		burn();
		now = ktime_get_mono_fast_ns();
		if (now - last_ns > 2 * NSEC_PER_MSEC)
			rest.end_ns = min(rest.end_ns + now - last_ns,
					  fault->end_ns + 30ULL * NSEC_PER_SEC);
		last_ns = now;
	} while (atomic_read(&inject_releases) == rest.releases && last_ns < rest.end_ns);
	local_irq_enable();
}

static noinline __noclone void inject_step_one(void)
{
	burn();
}

static noinline __noclone void inject_step_two(void)
{
	burn();
	burn();
}

static noinline void inject_loop(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	while (!fault_is_over(fault)) {
		inject_step_one();
		inject_step_two();
	}
	local_irq_enable();
}

/* Under -icount, QEMU's arm64 cycle counter notices its overflow only when it is read. */
static noinline void inject_poll_pmu(const struct fault *fault)
{
	local_irq_disable();
	while (!fault_is_over(fault)) {
		burn();
#ifdef CONFIG_ARM64
		read_sysreg(pmccntr_el0);
#endif
	}
	local_irq_enable();
}

/* Each NMI wakes it for a few instructions. */
static noinline void inject_halt(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	while (!fault_is_over(fault)) {
#ifdef CONFIG_ARM64
		wfi();
#else
		native_halt();
#endif
	}
	local_irq_enable();
}

struct masked_work {
	struct work_struct work;
	const struct fault *fault;
};

static noinline void inject_work_item(struct work_struct *work)
{
	local_irq_disable();
	inject_begun();
	burn_until_over(container_of(work, struct masked_work, work)->fault);
	local_irq_enable();
}

static void inject_work(const struct fault *fault)
{
	struct masked_work masked_work = { .fault = fault };

	INIT_WORK_ONSTACK(&masked_work.work, inject_work_item);
	queue_work_on(raw_smp_processor_id(), system_long_wq, &masked_work.work);
	flush_work(&masked_work.work);
	destroy_work_on_stack(&masked_work.work);
}

static noinline __noclone void inject_masked_section(const struct fault *section)
{
	burn_until_over(section);
}

static noinline __noclone void inject_open_section(const struct fault *section)
{
	burn_until_over(section);
	/* Or the compiler makes one function of the two. */
	barrier();
}

/* Spins, after ARG ms of other work in the same section. */
static noinline void inject_late_spin(const struct fault *fault)
{
	struct fault way_in = fault_within(fault, fault->arg);

	local_irq_disable();
	inject_masked_section(&way_in);
	inject_spin(fault);
	/* Or that is a tail call. */
	barrier();
}

/* By turns ARG microseconds with interrupts off, and a quarter of that with them on. */
static noinline void inject_sections(const struct fault *fault)
{
	struct fault section = *fault;
	u64 masked_ns = 0;

	inject_begun();
	while (!fault_is_over(fault)) {
		u64 start_ns = ktime_get_mono_fast_ns();

		section.end_ns = start_ns + fault->arg * NSEC_PER_USEC;
		local_irq_disable();
		inject_masked_section(&section);
		masked_ns += ktime_get_mono_fast_ns() - start_ns;
		local_irq_enable();
		section.end_ns = ktime_get_mono_fast_ns() + fault->arg * NSEC_PER_USEC / 4;
		inject_open_section(&section);
		cond_resched();
	}
	pr_info("sections had interrupts off for %llu ms\n", masked_ns / NSEC_PER_MSEC);
}

/* ARG microseconds with interrupts off, again and again, and just long enough between. */
static noinline void inject_back_to_back(const struct fault *fault)
{
	struct fault section = *fault;

	inject_begun();
	while (!fault_is_over(fault)) {
		local_irq_disable();
		section.end_ns = ktime_get_mono_fast_ns() + fault->arg * NSEC_PER_USEC;
		inject_masked_section(&section);
		local_irq_enable();
		cond_resched();
	}
}

/* No bug: it would give way to anything more urgent. If ARG is 1, its priority is the lowest. */
static void inject_real_time(const struct fault *fault)
{
	if (fault->arg)
		sched_set_fifo_low(current);
	else
		sched_set_fifo(current);
	inject_begun();
	while (!fault_is_over(fault)) {
		burn();
		cond_resched();
	}
	sched_set_normal(current, 0);
}

static noinline void inject_real_time_hog(const struct fault *fault)
{
	sched_set_fifo(current);
	preempt_disable();
	inject_begun();
	burn_until_over(fault);
	preempt_enable();
	sched_set_normal(current, 0);
}

static noinline void inject_callee(void *fault)
{
	inject_begun();
	burn_until_over(fault);
}

/* CPU ARG gets stuck in a call, whatever it was running. */
static void inject_stuck_callee(const struct fault *fault)
{
	smp_call_function_single(fault->arg, inject_callee, (void *)fault, true);
}

static void inject_nothing(void *unused)
{
}

/* Waits for CPU ARG to take an interrupt, and keeps this CPU meanwhile. */
static noinline void inject_call(const struct fault *fault)
{
	preempt_disable();
	inject_begun();
	smp_call_function_single(fault->arg, inject_nothing, NULL, true);
	preempt_enable();
}

/* As any caller does: in Linux 7.3 the wait can be preempted. */
static void inject_plain_call(const struct fault *fault)
{
	inject_begun();
	smp_call_function_single(fault->arg, inject_nothing, NULL, true);
}

struct interrupt {
	struct irq_work work;
	const struct fault *fault;
	bool done;
};

static noinline void inject_handler(struct irq_work *work)
{
	struct interrupt *interrupt = container_of(work, struct interrupt, work);

	inject_begun();
	burn_until_over(interrupt->fault);
	WRITE_ONCE(interrupt->done, true);
}

static noinline void inject_interrupted(const struct fault *fault)
{
	struct interrupt interrupt = { IRQ_WORK_INIT_HARD(inject_handler), fault };

	irq_work_queue(&interrupt.work);
	while (!READ_ONCE(interrupt.done))
		burn();
	irq_work_sync(&interrupt.work);
}

const struct bug masked_bugs[] = {
	{ "spin", inject_spin },
	{ "grind", inject_grind },
	{ "loop", inject_loop },
	{ "poll_pmu", inject_poll_pmu },
	{ "halt", inject_halt },
	{ "work", inject_work },
	{ "late_spin", inject_late_spin },
	{ "sections", inject_sections },
	{ "back_to_back", inject_back_to_back },
	{ "real_time", inject_real_time },
	{ "real_time_hog", inject_real_time_hog },
	{ "stuck_callee", inject_stuck_callee },
	{ "call", inject_call },
	{ "plain_call", inject_plain_call },
	{ "handler", inject_interrupted },
	{}
};
