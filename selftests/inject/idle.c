// SPDX-License-Identifier: GPL-2.0
/* The cpuidle driver that QEMU's PC lacks. */
#include <linux/cpuidle.h>
#include <linux/module.h>

#include "idle.h"

#if defined(CONFIG_X86) && defined(CONFIG_CPU_IDLE)
#include <asm/apic.h>

static int inject_idle(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
	native_safe_halt();
	native_irq_disable();
	return index;
}

/* With the clock suspended, no interrupt may be taken. Only MWAIT can sleep like that. */
static int inject_freeze(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
	for (int word = 0; !apic->read(APIC_IRR + 0x10 * word); word = (word + 1) % APIC_ISR_NR)
		cpu_relax();
	return index;
}

/* s2idle passes over the first state, and any that has no latency. */
#define STATE(_name) \
	{ .name = _name, .enter = inject_idle, .enter_s2idle = inject_freeze, .exit_latency = 1 }

static struct cpuidle_driver idle_driver = {
	.name = "inject",
	.owner = THIS_MODULE,
	.states = { STATE("light"), STATE("deep") },
	.state_count = 2,
};

/* Without such a driver, s2idle leaves the timers and the clock running. */
int inject_idle_driver(bool wanted)
{
	if (wanted)
		return cpuidle_register(&idle_driver, NULL);
	cpuidle_unregister(&idle_driver);
	return 0;
}
#else
int inject_idle_driver(bool wanted)
{
	return -ENODEV;
}
#endif
