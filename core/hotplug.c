// SPDX-License-Identifier: GPL-2.0
/* Each CPU applies the clients' demands to itself: after a kick, and as it comes and goes. */
#include <linux/cpuhotplug.h>

#include "arch/nmi.h"
#include "client.h"
#include "compat/perf_limit.h"
#include "counters.h"
#include "health.h"
#include "hotplug.h"
#include "pulse.h"
#include "pulse_lock.h"
#include "sources/ipi.h"
#include "sources/source.h"
#include "system.h"
#include "thread.h"

/* Orders a CPU's thread with its hotplug callbacks. It covers nw_set_online() and the sources. */
static DEFINE_PER_CPU(struct mutex, locks);

static enum cpuhp_state hotplug_state;

static void apply(unsigned int cpu)
{
	struct nw_demand demand = {};

	mutex_lock(&per_cpu(locks, cpu));
	if (nw_is_online(cpu)) {
		local_irq_disable();
		nw_pulse_lock();
		nw_for_each_client(client)
			client->demand(&demand);
		nw_pulse_unlock();
		local_irq_enable();
		nw_source_apply(&demand);
	}
	mutex_unlock(&per_cpu(locks, cpu));
}

static int bring_up(unsigned int cpu)
{
	nw_arch_nmi_cpu_online();
	mutex_lock(&per_cpu(locks, cpu));
	nw_set_online(true);
	mutex_unlock(&per_cpu(locks, cpu));
	nw_kick(cpu);
	nw_counters_refresh();
	return 0;
}

/* Going offline detaches a counter for good, so it is released here. */
static int take_down(unsigned int cpu)
{
	static const struct nw_demand nothing;

	mutex_lock(&per_cpu(locks, cpu));
	nw_set_online(false);
	nw_source_apply(&nothing);
	mutex_unlock(&per_cpu(locks, cpu));
	nw_for_each_client(client) {
		if (client->stop)
			client->stop();
	}
	return 0;
}

int nw_hotplug_setup(void)
{
	unsigned int cpu;
	int err;

	for_each_possible_cpu(cpu)
		mutex_init(&per_cpu(locks, cpu));
	err = nw_arch_nmi_setup(nw_pulse_timed);
	if (err)
		return err;
	err = nw_threads_setup(apply);
	if (err)
		goto err_nmi;
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "nmiwatch:online", bring_up, take_down);
	if (err < 0)
		goto err_threads;
	hotplug_state = err;
	nw_system_setup();
	nw_perf_limit_setup();
	nw_counters_start();
	return 0;

err_threads:
	nw_threads_shutdown();
err_nmi:
	nw_arch_nmi_shutdown();
	return err;
}

void nw_hotplug_shutdown(void)
{
	cpuhp_remove_state(hotplug_state);
	nw_counters_stop();
	nw_ipis_drain();
	nw_system_shutdown();
	nw_arch_nmi_shutdown();
	nw_perf_limit_shutdown();
	nw_threads_shutdown();
}
