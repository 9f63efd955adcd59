/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of a sleeping task's stack, where it has its place in the queue of what it waits for. */
#ifndef NW_COMPAT_SLEEPER_H
#define NW_COMPAT_SLEEPER_H

#include <linux/sched.h>

#include "arch/peek.h"

/**
 * struct nw_sleeper - that copy
 * @task: whose it is; only ever compared, or read through peek.h
 * @sp: the address that @words are from
 * @words: up to the stack's end
 * @count: how many
 * @rt_waiter: the task's pi_blocked_on
 */
struct nw_sleeper {
	u64 task;
	u64 sp;
	const u64 *words;
	unsigned int count;
	u64 rt_waiter;
};

/* A wait has all that it needs within so many words. Further out are its callers' objects. */
static inline unsigned int nw_near_words(const struct nw_sleeper *sleeper)
{
	return min(sleeper->count, IS_ENABLED(CONFIG_KASAN) ? 512U : 160U);
}

static inline bool nw_is_on_stack(const struct nw_sleeper *sleeper, u64 address)
{
	return address - sleeper->sp < sleeper->count * sizeof(u64);
}

/* Whether @task, which may be anything, has @address on its stack. */
static inline bool nw_stack_has(u64 task, u64 address)
{
	u64 stack = nw_field_of(task, struct task_struct, stack);

	/* In something that is no task, that word may well point near @address. */
	return stack && IS_ALIGNED(stack, PAGE_SIZE) && address - stack < THREAD_SIZE;
}

#endif
