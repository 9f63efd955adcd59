// SPDX-License-Identifier: GPL-2.0
/* Probes in nmiwatch that make its pulses slow. */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "locks.h"
#include "probe.h"

#ifdef CONFIG_TRACEPOINTS
struct search {
	struct notifier_block notifier;
	struct tracepoint *found;
};

static int look_in_module(struct notifier_block *notifier, unsigned long state, void *data)
{
	struct search *search = container_of(notifier, struct search, notifier);
	const struct module *module = ((struct tp_module *)data)->mod;

	if (strcmp(module->name, "nmiwatch"))
		return NOTIFY_DONE;
	for (unsigned int i = 0; i < module->num_tracepoints; i++) {
		struct tracepoint *point = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);

		if (!strcmp(point->name, "sample"))
			search->found = point;
	}
	return NOTIFY_OK;
}

static void inject_delay(void *data)
{
	const struct fault *fault = data;

	/* Also ends it on a CPU that runs nothing else. */
	if (!fault_is_over(fault))
		udelay(fault->arg);
}

/* Adds ARG microseconds to each nmiwatch:sample. nmiwatch has to stay loaded meanwhile. */
static void inject_slow_probe(const struct fault *fault)
{
	struct search search = { .notifier.notifier_call = look_in_module };

	/* A new notifier is told of the modules that are there. */
	if (register_tracepoint_module_notifier(&search.notifier))
		return;
	unregister_tracepoint_module_notifier(&search.notifier);
	if (!search.found || tracepoint_probe_register(search.found, inject_delay, (void *)fault))
		return;
	inject_begun();
	while (!fault_is_over(fault))
		msleep(100);
	tracepoint_probe_unregister(search.found, inject_delay, (void *)fault);
	tracepoint_synchronize_unregister();
}
#endif

#ifdef CONFIG_KPROBES
#define CALLS_BEFORE_PAUSE 16

struct pause {
	struct kprobe probe;
	const struct fault *fault;
	unsigned int calls;
};

static int inject_pause(struct kprobe *probe, struct pt_regs *regs)
{
	struct pause *pause = container_of(probe, struct pause, probe);

	/* Setting the probe can be a stall too, in which every CPU waits for this one. */
	if (raw_smp_processor_id() != pause->fault->arg || !inject_has_waiter())
		return 0;
	if (++pause->calls == CALLS_BEFORE_PAUSE) {
		inject_begun();
		burn_until_over(pause->fault);
	}
	return 0;
}

/*
 * Stops CPU ARG, as a host can, while it writes down where it is stuck. The stop counts as a
 * second beginning.
 */
static void inject_pause_in_snapshot(const struct fault *fault)
{
	struct pause pause = {
		.probe = { .symbol_name = "nmiwatch:nw_save_words", .pre_handler = inject_pause },
		.fault = fault,
	};

	if (register_kprobe(&pause.probe))
		return;
	inject_begun();
	while (!fault_is_over(fault))
		msleep(100);
	unregister_kprobe(&pause.probe);
}
#endif

const struct bug probe_bugs[] = {
#ifdef CONFIG_KPROBES
	{ "pause_in_snapshot", inject_pause_in_snapshot },
#endif
#ifdef CONFIG_TRACEPOINTS
	{ "slow_probe", inject_slow_probe },
#endif
	{}
};
