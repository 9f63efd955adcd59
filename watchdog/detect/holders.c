// SPDX-License-Identifier: GPL-2.0
/*
 * A vCPU that its host stops while it holds a lock stalls every waiter. Any CPU may be that,
 * so a waiter's clocks depend on a survey of them all.
 */
#include <linux/sched.h>

#include "check_rate.h"
#include "health.h"
#include "holders.h"

/* Each CPU writes its own, in its pulses. */
static DEFINE_PER_CPU(struct nw_facts, holders);
static DEFINE_PER_CPU(u64, surveyed_ns);

static struct nw_facts survey_holders(u64 now)
{
	struct nw_facts facts = {};
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		bool stalled = nw_has_reached(nw_incident(cpu, NW_KIND_STALL), NW_OPEN);
		bool silent = nw_misses_nmis(cpu, now);

		facts.preempted |= silent && vcpu_is_preempted(cpu);
		facts.unproven |= silent || (stalled && nw_is_starved(cpu));
	}
	return facts;
}

struct nw_facts nw_holder_facts(u64 now, u64 max_age_ns)
{
	if (now >= this_cpu_read(surveyed_ns) + max_age_ns) {
		this_cpu_write(surveyed_ns, now);
		*this_cpu_ptr(&holders) = survey_holders(now);
	}
	return *this_cpu_ptr(&holders);
}
