// SPDX-License-Identifier: GPL-2.0
/*
 * The sampler's irq probe and timer. Both are hard interrupts, also on PREEMPT_RT.
 *
 * They belong to no session, so closing one need not wait for a CPU that is stuck with either
 * pending. One that finds no session does nothing.
 */
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <asm/irq_regs.h>

#include "arch/unwind.h"
#include "clock.h"
#include "probes.h"
#include "pulse_lock.h"

struct probes {
	struct irq_work work;
	struct hrtimer timer;
};

static DEFINE_PER_CPU(struct probes, probes);
static u64 (*on_arrival)(struct pt_regs *regs, bool is_timer) __read_mostly;

static void answer_probe(struct irq_work *work)
{
	/* A CPU that goes offline runs it without an interrupt. */
	struct pt_regs *regs = in_hardirq() ? nw_arch_ipi_regs() : NULL;

	nw_pulse_lock();
	on_arrival(regs, false);
	nw_pulse_unlock();
}

static enum hrtimer_restart answer_timer(struct hrtimer *timer)
{
	u64 due_ns;

	nw_pulse_lock();
	due_ns = on_arrival(get_irq_regs(), true);
	nw_pulse_unlock();
	if (!due_ns)
		return HRTIMER_NORESTART;
	hrtimer_set_expires(timer, ns_to_ktime(nw_monotonic(due_ns)));
	return HRTIMER_RESTART;
}

void nw_raise_irq_probe(void)
{
	irq_work_queue(&this_cpu_ptr(&probes)->work);
}

void nw_start_probe_timer(u64 due_ns)
{
	hrtimer_start(&this_cpu_ptr(&probes)->timer, ns_to_ktime(nw_monotonic(due_ns)),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

void nw_stop_probe_timer(void)
{
	hrtimer_try_to_cancel(&this_cpu_ptr(&probes)->timer);
}

void nw_probes_setup(u64 (*arrived)(struct pt_regs *regs, bool is_timer))
{
	unsigned int cpu;

	on_arrival = arrived;
	for_each_possible_cpu(cpu) {
		struct probes *its = per_cpu_ptr(&probes, cpu);

		its->work = IRQ_WORK_INIT_HARD(answer_probe);
		hrtimer_setup(&its->timer, answer_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
}

void nw_probes_shutdown(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(probes, cpu).work);
		hrtimer_cancel(&per_cpu(probes, cpu).timer);
	}
}
