// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel marks a timer, a tasklet or an interrupt while its function runs. A pointer that leads
 * to that mark is mostly among the registers that were saved round the dispatcher's frame.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/kernel_stat.h>
#include <linux/sizes.h>
#include <linux/timer.h>

#include "arch/peek.h"
#include "compat/next_timer.h"
#include "dispatched.h"
#include "watchdog/incident/symbol.h"

#define BELOW_BYTES	256
#define ABOVE_BYTES	384

/* The kernel's own per-CPU variables lie this close together. */
#define PER_CPU_BYTES	SZ_256K

/* In the private struct timer_base, it follows the lock. */
#define RUNNING_TIMER	ALIGN(sizeof(raw_spinlock_t), sizeof(long))

static struct nw_entry_point of_timer_base(u64 base, unsigned int cpu)
{
	u64 timer;

	if (base - (u64)&kstat_cpu(cpu) + PER_CPU_BYTES >= 2 * PER_CPU_BYTES)
		return (struct nw_entry_point) {};
	timer = nw_word_at(base + RUNNING_TIMER);
	if ((nw_field_of(timer, struct timer_list, flags) & TIMER_CPUMASK) != cpu)
		return (struct nw_entry_point) {};
	return (struct nw_entry_point) {
		nw_field_of(timer, struct timer_list, function), { timer },
	};
}

static struct nw_entry_point of_tasklet(u64 tasklet)
{
	u64 state = nw_field_of(tasklet, struct tasklet_struct, state);
	/* That is the flag use_callback, which is not aligned. */
	bool takes_tasklet = nw_field_of(tasklet, struct tasklet_struct, count) & BIT_ULL(32);

	if ((state & ~BIT(TASKLET_STATE_SCHED)) != BIT(TASKLET_STATE_RUN))
		return (struct nw_entry_point) {};
	return (struct nw_entry_point) {
		nw_field_of(tasklet, struct tasklet_struct, callback),
		{ takes_tasklet ? tasklet : nw_field_of(tasklet, struct tasklet_struct, data) },
	};
}

/* Of a line that is shared, any handler could be the one. */
static struct nw_entry_point of_irq(u64 desc)
{
	u64 action = nw_field_of(desc, struct irq_desc, action);

	if (nw_field_of(desc, struct irq_desc, irq_data.common) != desc ||
	    !(nw_word_at(desc) & IRQD_IRQ_INPROGRESS) ||
	    nw_field_of(action, struct irqaction, next))
		return (struct nw_entry_point) {};
	return (struct nw_entry_point) {
		nw_field_of(action, struct irqaction, handler),
		{ 0, nw_field_of(action, struct irqaction, dev_id) },
	};
}

static struct nw_entry_point of_word(u64 word, unsigned int cpu, enum nw_callback kind)
{
	if (kind == NW_CALLBACK_TIMER)
		return of_timer_base(word, cpu);
	if (kind == NW_CALLBACK_TASKLET)
		return of_tasklet(word);
	return kind == NW_CALLBACK_IRQ ? of_irq(word) : (struct nw_entry_point) {};
}

static noinline_for_stack bool is_function(u64 address)
{
	struct nw_symbol symbol;

	nw_lookup(&symbol, address);
	return symbol.size && symbol.start == address;
}

bool nw_find_dispatched(struct nw_entry_point *to, unsigned int cpu, enum nw_callback kind,
			u64 record)
{
	u64 timer = kind == NW_CALLBACK_HRTIMER ? nw_running_hrtimer(cpu) : 0;

	*to = (struct nw_entry_point) { nw_field_of(timer, struct hrtimer, function), { timer } };
	if (kind == NW_CALLBACK_HRTIMER)
		return to->function;
	for (u64 at = record - BELOW_BYTES; at < record + ABOVE_BYTES; at += sizeof(u64)) {
		struct nw_entry_point found = of_word(nw_word_at(at), cpu, kind);

		if (!found.function || found.function == to->function ||
		    !is_function(found.function))
			continue;
		if (to->function)
			return false;
		*to = found;
	}
	return to->function;
}
