// SPDX-License-Identifier: GPL-2.0
/*
 * A hypervisor's way to wait: the slow path of a lock calls functions that nmiwatch has never
 * heard of. The way in is the tracepoint for contention, which an rwlock's waiter always passes.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "paravirt.h"

#define DEPTH 6

/* The barrier keeps each call from being a tail call. */
static noinline void inject_hypercall(const struct fault *fault, unsigned int depth)
{
	if (depth)
		inject_hypercall(fault, depth - 1);
	else
		burn_until_over(fault);
	barrier();
}

static void inject_halt(void *fault, void *lock, unsigned int flags)
{
	if (!within_module((unsigned long)lock, THIS_MODULE))
		return;
	inject_begun();
	inject_hypercall(fault, DEPTH);
}

static void find_tracepoint(struct tracepoint *tracepoint, void *found)
{
	if (!strcmp(tracepoint->name, "contention_begin"))
		*(struct tracepoint **)found = tracepoint;
}

/* No bug, but whoever passes it for one of our locks meanwhile counts as one more, and halts. */
static void inject_paravirt(const struct fault *fault)
{
	struct tracepoint *contention = NULL;

	for_each_kernel_tracepoint(find_tracepoint, &contention);
	if (!contention || tracepoint_probe_register(contention, inject_halt, (void *)fault))
		return;
	inject_begun();
	while (!fault_is_over(fault))
		msleep(20);
	tracepoint_probe_unregister(contention, inject_halt, (void *)fault);
	tracepoint_synchronize_unregister();
}

const struct bug paravirt_bugs[] = {
	{ "paravirt", inject_paravirt },
	{}
};
