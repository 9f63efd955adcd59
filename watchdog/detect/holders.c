// SPDX-License-Identifier: GPL-2.0
/*
 * A vCPU that its host stops while it holds a lock stalls every waiter. Any CPU may be that,
 * so a waiter's clocks depend on a survey of them all. One waiter makes it for all the others.
 */
#include <linux/atomic.h>
#include <linux/sched.h>

#include "check_rate.h"
#include "health.h"
#include "holders.h"

#define PREEMPTED	BIT_ULL(0)
#define UNPROVEN	BIT_ULL(1)
#define FINDINGS	(PREEMPTED | UNPROVEN)

/*
 * When the latest survey began, with the findings in the lowest bits. The waiter that moves the
 * time on makes the survey. Nobody waits for it: until it is done, the last findings hold.
 */
static atomic64_t latest;

static noinline u64 survey_holders(u64 now)
{
	unsigned int cpu;
	u64 findings = 0;

	for_each_online_cpu(cpu) {
		if (nw_misses_nmis(cpu, now))
			findings |= UNPROVEN | (vcpu_is_preempted(cpu) ? PREEMPTED : 0);
		else if (nw_has_reached(nw_incident(cpu, NW_KIND_STALL), NW_OPEN) &&
			 nw_is_starved(cpu))
			findings |= UNPROVEN;
	}
	return findings;
}

struct nw_facts nw_holder_facts(u64 now, u64 max_age_ns)
{
	u64 last = atomic64_read(&latest), findings = last & FINDINGS, begun_ns = now & ~FINDINGS;

	if (now >= last + max_age_ns &&
	    atomic64_cmpxchg(&latest, last, begun_ns | findings) == last) {
		last = begun_ns | findings;
		findings = survey_holders(now);
		/* If we were held up, a later survey stands. */
		atomic64_cmpxchg(&latest, last, begun_ns | findings);
	}
	return (struct nw_facts) {
		.preempted = findings & PREEMPTED,
		.unproven = findings & UNPROVEN,
	};
}
