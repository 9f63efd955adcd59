// SPDX-License-Identifier: GPL-2.0
/* Code that keeps interrupts off for long, and is allowed to. */
#include <linux/module.h>
#include <linux/nmi.h>
#include <linux/stop_machine.h>

#include "excused.h"

/* After ARG milliseconds, if that is given, it spins on but touches no more. */
static noinline void inject_touch(const struct fault *fault)
{
	struct fault touching = fault_within(fault, fault->arg);

	local_irq_disable();
	inject_begun();
	while (!fault_is_over(fault)) {
		if (!fault_is_over(&touching))
			touch_nmi_watchdog();
		burn();
	}
	local_irq_enable();
}

/* After ARG milliseconds, if that is given, it spins on outside the section. */
static noinline void inject_excuse(const struct fault *fault)
{
	typeof(nmiwatch_excuse_begin) *begin = symbol_get(nmiwatch_excuse_begin);
	typeof(nmiwatch_excuse_end) *end = symbol_get(nmiwatch_excuse_end);
	struct fault section = fault_within(fault, fault->arg);

	if (begin && end) {
		local_irq_disable();
		begin();
		begin();
		end();
		inject_begun();
		burn_until_over(&section);
		end();
		burn_until_over(fault);
		local_irq_enable();
	}
	if (begin)
		symbol_put(nmiwatch_excuse_begin);
	if (end)
		symbol_put(nmiwatch_excuse_end);
}

static noinline int inject_stopper(void *data)
{
	const struct fault *fault = data;

	inject_begun();
	while (!fault_is_over(fault)) {
		if (fault->arg)
			touch_nmi_watchdog();
		burn();
	}
	return 0;
}

/* The other CPUs wait, and touch. This one touches only if ARG is 1. */
static void inject_stop_machine(const struct fault *fault)
{
	stop_machine(inject_stopper, (void *)fault, cpumask_of(raw_smp_processor_id()));
}

const struct bug excused_bugs[] = {
	{ "touch", inject_touch },
	{ "excuse", inject_excuse },
	{ "stop_machine", inject_stop_machine },
	{}
};
