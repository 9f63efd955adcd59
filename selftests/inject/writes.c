// SPDX-License-Identifier: GPL-2.0
/* A variable that two functions write, for a watchpoint to find. */
#include <linux/irqflags.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>

#include "writes.h"

static u32 inject_watched[2] __aligned(8);

static unsigned long watched_at = (unsigned long)inject_watched;
module_param(watched_at, ulong, 0400);
MODULE_PARM_DESC(watched_at, "The variable's address, for kernels that do not list it");

static noinline void inject_write_often(u32 value)
{
	WRITE_ONCE(inject_watched[0], value);
}

/* Neither its read nor its write next door is a write of the first word. */
static noinline void inject_write_seldom(void)
{
	WRITE_ONCE(inject_watched[1], READ_ONCE(inject_watched[0]));
	WRITE_ONCE(inject_watched[0], 0);
}

/*
 * Writes the first word ARG times from one function, and a third as often from the other.
 * arm64 traps before a write, and again if an interrupt then gets in ahead of it.
 */
static noinline void inject_writes(const struct fault *fault)
{
	for (unsigned int i = 1; i <= fault->arg && !fault_is_over(fault); i++) {
		local_irq_disable();
		inject_write_often(i);
		if (i % 3 == 0)
			inject_write_seldom();
		local_irq_enable();
		cond_resched();
	}
}

const struct bug write_bugs[] = {
	{ "writes", inject_writes },
	{}
};
