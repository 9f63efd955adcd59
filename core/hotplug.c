// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU applies the clients' demands to itself: after a kick, and as it comes and goes.
 *
 * All of that is done with its interrupts off, which keeps the three apart. The kernel would call
 * us in the CPU's hotplug thread, which a real-time task can keep from running. So as the module
 * comes and goes, its loader makes those calls.
 */
#include <linux/cpu.h>

#include "arch/nmi.h"
#include "client.h"
#include "compat/perf_limit.h"
#include "counters.h"
#include "health.h"
#include "hotplug.h"
#include "kick.h"
#include "pulse.h"
#include "pulse_lock.h"
#include "sources/fallback.h"
#include "sources/nmi.h"
#include "sources/source.h"
#include "system.h"
#include "thread.h"

static enum cpuhp_state hotplug_state;

static bool apply(void)
{
	struct nw_demand demand = {};

	nw_pulse_lock();
	nw_for_each_client(client)
		client->demand(&demand);
	nw_pulse_unlock();
	return nw_source_apply(&demand);
}

static void start_here(void *unused)
{
	nw_arch_nmi_cpu_online();
	nw_set_online(true);
}

static void stop_here(void *unused)
{
	nw_set_online(false);
	nw_source_stop();
	nw_for_each_client(client) {
		if (client->stop)
			client->stop();
	}
}

static int bring_up(unsigned int cpu)
{
	int err = nw_thread_start(cpu, nw_tend_counter);

	if (err)
		return err;
	smp_call_function_single(cpu, start_here, NULL, true);
	nw_kick(cpu);
	nw_counters_refresh();
	return 0;
}

/* Going offline detaches a counter for good, so it is released here. */
static int take_down(unsigned int cpu)
{
	if (!nw_is_online(cpu))
		return 0;
	smp_call_function_single(cpu, stop_here, NULL, true);
	nw_thread_stop(cpu);
	nw_drop_counter(cpu);
	return 0;
}

static void take_all_down(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu)
		take_down(cpu);
	cpuhp_remove_state_nocalls_cpuslocked(hotplug_state);
}

static int bring_all_up(void)
{
	int err = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "nmiwatch:online",
						       bring_up, take_down);
	unsigned int cpu;

	if (err < 0)
		return err;
	hotplug_state = err;
	for_each_online_cpu(cpu) {
		err = bring_up(cpu);
		if (err) {
			take_all_down();
			break;
		}
	}
	return err;
}

int nw_hotplug_setup(void)
{
	int err = nw_nmis_setup();

	if (err)
		return err;
	nw_kicks_setup(apply, nw_pulse_in_ipi);
	cpus_read_lock();
	err = bring_all_up();
	cpus_read_unlock();
	if (err) {
		nw_kicks_shutdown();
		nw_nmis_shutdown();
		return err;
	}
	nw_system_setup();
	nw_perf_limit_setup();
	nw_counters_start();
	return 0;
}

void nw_hotplug_shutdown(void)
{
	cpus_read_lock();
	take_all_down();
	cpus_read_unlock();
	nw_counters_stop();
	nw_system_shutdown();
	nw_kicks_shutdown();
	nw_nmis_shutdown();
	nw_perf_limit_shutdown();
}
