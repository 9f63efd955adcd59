// SPDX-License-Identifier: GPL-2.0
/* Tells a softirq's callback from the kernel's code around it. */
#include <linux/interrupt.h>

#include "arch/inspect.h"
#include "callback.h"
#include "watchdog/incident/symbol.h"

/* BH work items run in the tasklets' softirqs. */
#define TASKLET_CALLERS "tasklet_action_common process_one_work process_scheduled_works"

/* A callback that ends by asking for its next run jumps there, and is gone from the stack. */
#define TAIL_CALLS \
	"__tasklet_* queue_work* queue_delayed_work* napi_* __napi_* irq_poll_* raise_softirq* __raise_softirq*"

static const char *const callers[NR_SOFTIRQS] = {
	[HI_SOFTIRQ] = TASKLET_CALLERS,
	[NET_RX_SOFTIRQ] = "__napi_poll",
	[IRQ_POLL_SOFTIRQ] = "irq_poll_softirq",
	[TASKLET_SOFTIRQ] = TASKLET_CALLERS,
};

bool nw_has_callbacks(unsigned int vector)
{
	return callers[vector];
}

static bool can_be_callback(const struct nw_symbol *symbol)
{
	return nw_is_in_module(symbol) ||
	       (symbol->size && symbol->role == NW_ROLE_OTHER &&
		!nw_name_is(symbol->text, TAIL_CALLS));
}

/* The callers have work of their own, but only a callback is called through a pointer. */
static noinline_for_stack bool is_indirect_call(u64 frame)
{
	unsigned long target = nw_call_target(nmiwatch_frame_address(frame));
	struct nw_symbol symbol;

	if (!target)
		return true;
	/* It may be a retpoline's thunk, with or without a name. */
	nw_lookup(&symbol, target);
	return !symbol.size || symbol.start != target || nw_is_frameless(symbol.text);
}

bool nw_find_callback(const struct nw_sample *sample, unsigned int vector, u64 *callback)
{
	struct nw_walk walk = {
		sample->frames, nw_interrupted_frame(sample->frames, sample->nr_frames)
	};
	u64 callee = 0;

	while (nw_walk_next(&walk)) {
		if (nw_name_is(walk.symbol.text, callers[vector])) {
			*callback = callee && is_indirect_call(walk.frame) ? callee : 0;
			return true;
		}
		callee = can_be_callback(&walk.symbol) ? walk.symbol.start : 0;
	}
	return false;
}
