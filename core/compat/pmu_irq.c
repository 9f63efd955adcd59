// SPDX-License-Identifier: GPL-2.0
/*
 * arm64: takes the PMU's interrupt, so that perf does not time ours. compat/perf_limit.h says why.
 *
 * The interrupt's handler only calls the driver, and times that. Ours takes its place, and passes
 * on every interrupt that is not for our counter. A kprobe on the timing would take an exception
 * in every sample.
 *
 * The driver then searches all counters, and perf accounts for users that we do not have. That is
 * a fifth of a sample's cost. So in a session, while ours is the only counter, it is reloaded here
 * with the driver's own operations. The watchdog alone always goes through the driver.
 */
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/perf/arm_pmu.h>
#include <asm/irq_regs.h>

#include "compat/perf_limit.h"
#include "rate.h"

/* It covers writes to these. */
static DEFINE_MUTEX(lock);
static irq_handler_t timed_handler __read_mostly;
static perf_overflow_handler_t our_overflow __read_mostly;
/* Each CPU's. The driver never gives up an interrupt once it has a PMU. */
static DEFINE_PER_CPU(unsigned int, covered_irq);

static __always_inline bool is_ours(const struct perf_event *event)
{
	return event && event->overflow_handler == our_overflow;
}

static noinline irqreturn_t call_driver(int irq, void *device)
{
	struct arm_pmu *pmu = *(struct arm_pmu **)device;
	const struct pmu_hw_events *counters = pmu ? this_cpu_ptr(pmu->hw_events) : NULL;
	unsigned long used = counters ? READ_ONCE(counters->used_mask[0]) : 0, index;

	for_each_set_bit(index, &used, ARMPMU_MAX_HWEVENTS) {
		/* In a VM the register takes an exit, so it is only read if there is a doubt. */
		if (is_ours(READ_ONCE(counters->events[index])) &&
		    (used == BIT(index) || read_sysreg(pmovsclr_el0) & nw_pmu_bit(index)))
			return pmu->handle_irq(pmu);
	}
	/* Pairs with nw_perf_limit_cover(), which may only just have put us in its place. */
	smp_rmb();
	return READ_ONCE(timed_handler)(irq, device);
}

/* For an event of 32 bits, on a PMU that is stopped. Changes nothing unless all is as usual. */
static __always_inline bool reload(struct arm_pmu *pmu, struct perf_event *event)
{
	struct hw_perf_event *hw = &event->hw;
	u32 counted = pmu->read_counter(event) - local64_read(&hw->prev_count);
	u64 overshoot = counted - local64_read(&hw->period_left);
	u64 period = hw->sample_period, left = period - overshoot;

	if (overshoot >= period || period > S32_MAX)
		return false;
	local64_set(&event->count, local64_read(&event->count) + counted);
	local64_set(&hw->period_left, left);
	local64_set(&hw->prev_count, -left);
	hw->last_period = period;
	pmu->write_counter(event, (u32)-left);
	return true;
}

static irqreturn_t dispatch(int irq, void *device)
{
	struct arm_pmu *pmu = *(struct arm_pmu **)device;
	const struct pmu_hw_events *counters;
	struct perf_event *event;
	unsigned long used, flags;

	if (!pmu || !READ_ONCE(nw_own_rates()->sample_ns))
		return call_driver(irq, device);
	counters = this_cpu_ptr(pmu->hw_events);
	used = READ_ONCE(counters->used_mask[0]);
	event = is_power_of_2(used) ? READ_ONCE(counters->events[__ffs(used)]) : NULL;
	if (!is_ours(event) || event->hw.state || event->hw.flags & ARMPMU_EVT_64BIT)
		return call_driver(irq, device);

	flags = read_sysreg(pmovsclr_el0);
	if (!flags)
		return IRQ_NONE;
	pmu->stop(pmu);
	/* The driver finds the flags still set, and starts the PMU again. */
	if (!reload(pmu, event))
		return pmu->handle_irq(pmu);
	write_sysreg(flags, pmovsclr_el0);
	event->overflow_handler(event, NULL, get_irq_regs());
	pmu->start(pmu);
	return IRQ_HANDLED;
}

/* Each kind of core can have an action of its own, with the same handler. */
static void replace_handler(unsigned int irq, irq_handler_t old, irq_handler_t new)
{
	struct irq_desc *desc = irq_data_to_desc(irq_get_irq_data(irq));

	for (struct irqaction *action = desc->action; action; action = action->next) {
		if (action->handler == old)
			WRITE_ONCE(action->handler, new);
	}
}

void nw_perf_limit_cover(struct perf_event *event)
{
	struct arm_pmu *pmu = to_arm_pmu(event->pmu);
	unsigned int irq = per_cpu_ptr(pmu->hw_events, event->cpu)->irq;
	struct irq_data *data = irq_get_irq_data(irq);

	/* Apple's PMU has other registers, and no NMI. */
	if (!pmu->pmuver || !data || !irq_data_to_desc(data)->action)
		return;
	mutex_lock(&lock);
	if (!timed_handler) {
		our_overflow = event->overflow_handler;
		WRITE_ONCE(timed_handler, irq_data_to_desc(data)->action->handler);
		/* Pairs with the smp_rmb() in call_driver(). */
		smp_wmb();
	}
	replace_handler(irq, timed_handler, dispatch);
	per_cpu(covered_irq, event->cpu) = irq;
	mutex_unlock(&lock);
}

void nw_perf_limit_shutdown(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(covered_irq, cpu))
			replace_handler(per_cpu(covered_irq, cpu), dispatch, timed_handler);
	}
	/* Interrupts and NMIs count as readers. */
	if (timed_handler)
		synchronize_rcu();
}
