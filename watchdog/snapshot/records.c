// SPDX-License-Identifier: GPL-2.0
/* A CPU that waits for a callback has a pointer to its object, and that has the function. */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/timer.h>

#include "arch/peek.h"
#include "compat/call_queue.h"
#include "records.h"
#include "stuck.h"

/* Of the waiter's registers and stack. Further up are its callers' objects. */
#define NEAR_WORDS	(sizeof(struct pt_regs) / sizeof(long) + 24)

#define MAX_SHARED_HANDLERS 8

static bool has_handler(u64 desc, u64 function)
{
	u64 action = nw_word_at(desc + offsetof(struct irq_desc, action));

	for (int i = 0; action && i < MAX_SHARED_HANDLERS; i++) {
		if (nw_word_at(action + offsetof(struct irqaction, handler)) == function)
			return true;
		action = nw_word_at(action + offsetof(struct irqaction, next));
	}
	return false;
}

static bool has_function(u64 object, enum nw_callback kind, u64 function)
{
	static const size_t offsets[NW_CALLBACKS] = {
		[NW_CALLBACK_TIMER] = offsetof(struct timer_list, function),
		[NW_CALLBACK_HRTIMER] = offsetof(struct hrtimer, function),
		[NW_CALLBACK_TASKLET] = offsetof(struct tasklet_struct, callback),
		[NW_CALLBACK_IRQ_WORK] = offsetof(struct irq_work, func),
	};

	if (kind == NW_CALLBACK_IRQ)
		return has_handler(object, function);
	/* The compiler may keep only the address of the word that is polled. */
	if (kind == NW_CALLBACK_TASKLET &&
	    nw_word_at(object - offsetof(struct tasklet_struct, state) + offsets[kind]) == function)
		return true;
	return nw_word_at(object + offsets[kind]) == function;
}

static bool runs_awaited(const struct nw_node *runner, const struct nw_node *waiter)
{
	enum nw_callback kind = waiter->diagnosis.callback;
	u64 function = nw_stuck_of(runner)->callbacks[kind];
	u64 argument = waiter->live.outlook ? waiter->live.outlook->argument : 0;

	if (!function)
		return false;
	if (argument && kind != NW_CALLBACK_IRQ)
		return has_function(argument, kind, function);
	/* One that runs such a callback itself has that object at hand too. */
	for (unsigned int i = 0; runner != waiter && waiter->live.words && i < NEAR_WORDS; i++) {
		if (has_function(READ_ONCE(waiter->live.words->own[i]), kind, function))
			return true;
	}
	return false;
}

const struct nw_live_ops nw_records = {
	.has_call = nw_call_is_queued,
	.runs_awaited = runs_awaited,
};
