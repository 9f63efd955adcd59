// SPDX-License-Identifier: GPL-2.0
/*
 * From a buddy to a stuck CPU.
 *
 * The CPUs that have a heartbeat form a ring. Each is the buddy of the next, and walks on past
 * those that are overdue. It never waits for a CPU that it watches, and takes no lock of its:
 *
 * 1. The watched CPU publishes when its next heartbeat is due (health.h).
 * 2. Half a beat after that, the buddy sends it NMIs, unless its counter does. Each is a pulse,
 *    which the watched CPU takes itself. If no NMI can be sent, it gets an IPI.
 * 3. The buddy tells the clients, who may find that it does not answer at all.
 *
 * A counter stops in a halt, and under it heartbeats are far apart. So the buddy does not wait for
 * step 2 if a CPU has work to do and gives no pulse. It sends one NMI, and more if that makes the
 * CPU ask for fast pulses.
 *
 * A watched CPU cannot finish going offline during a walk, because that takes stop_machine().
 * While the ring changes, two CPUs can be the buddy of one.
 *
 * A stuck CPU has no heartbeat to walk from. But it still does step 2 from the NMIs of its counter
 * or of the dead-man timer, so that no CPU has to be healthy.
 */
#include "arch/nmi.h"
#include "buddy.h"
#include "client.h"
#include "clock.h"
#include "health.h"
#include "kick.h"
#include "relay.h"
#include "system.h"

/* However many CPUs are stuck, their buddy keeps most of its time for itself. */
#define REST_PER_VISIT_NS (20 * NSEC_PER_USEC)

/* Written by that CPU's buddies. Two that overlap cost one early or late NMI. */
static DEFINE_PER_CPU(u64, next_nmi_ns);

/* How often @cpu needs an NMI from us, unless its counter is alive; zero at rest. */
static u64 nmi_period_ns(unsigned int cpu, bool overdue, u64 now)
{
	const struct nw_rates *rates = nw_rates(cpu);

	if (!overdue && nw_source(cpu) != NW_SOURCE_CYCLES)
		return nw_fair_period_ns(rates);
	if (overdue || READ_ONCE(rates->fast_ns) ||
	    (nw_misses_pulses(cpu, now) && !nw_arch_is_idle(cpu)))
		return nw_period_ns(rates);
	return 0;
}

/* A sleeping vCPU is slow to take an NMI, and until it does one from outside would be lost. */
static bool can_do_without_nmi(unsigned int cpu, bool overdue)
{
	return nw_gets_outside_nmis(cpu) && !overdue && !READ_ONCE(nw_rates(cpu)->fast_ns) &&
	       nw_arch_is_asleep(cpu);
}

/* Returns when to be called again. */
static u64 send_nmis(unsigned int cpu, bool overdue, u32 *seed, u64 now)
{
	u64 period_ns = nmi_period_ns(cpu, overdue, now);
	u64 due_ns;

	if (!period_ns)
		return U64_MAX;
	if (nw_counter_is_alive(cpu, now))
		return now + max(period_ns, READ_ONCE(nw_rates(cpu)->watch_ns));
	due_ns = overdue ? 0 : nw_relay_visit(cpu, now);
	if (now < due_ns)
		return due_ns;
	due_ns = READ_ONCE(per_cpu(next_nmi_ns, cpu));
	if (now < due_ns && due_ns < now + 2 * period_ns)
		return due_ns;
	if (!can_do_without_nmi(cpu, overdue) || !nw_send_sample_ipi(cpu))
		nw_arch_send_nmi(cpu);
	due_ns = nw_next_sample_ns(seed, due_ns, period_ns, now);
	WRITE_ONCE(per_cpu(next_nmi_ns, cpu), due_ns);
	return due_ns;
}

/* Returns when to visit again. */
static u64 visit(unsigned int cpu, u64 overdue_ns, u32 *seed, u64 now)
{
	u64 next_ns = now + (READ_ONCE(nw_rates(cpu)->beat_ns) ?: nw_own_rates()->beat_ns);
	bool overdue = now >= overdue_ns;

	if (NW_CAN_SEND_NMI)
		next_ns = min(next_ns, send_nmis(cpu, overdue, seed, now));
	/* Nothing else watches a CPU on the timer, so be there the moment that it is overdue. */
	if (!overdue)
		return nw_source(cpu) == NW_SOURCE_TIMER ? min(next_ns, overdue_ns) : next_ns;

	/* If only its timer is dead, nothing else takes its pulse. */
	if (!NW_CAN_SEND_NMI && nw_misses_pulses(cpu, now))
		nw_send_ipi(cpu);
	nw_for_each_client(client) {
		u64 again_ns = client->overdue ? client->overdue(cpu, now) : 0;

		if (again_ns)
			next_ns = min(next_ns, now + again_ns);
	}
	return next_ns;
}

u64 nw_buddy_walk(u32 *seed, u64 now, bool *alone)
{
	unsigned int self = smp_processor_id(), cpu = self, visited;
	u64 next_ns = U64_MAX;

	lockdep_assert_irqs_disabled();
	*alone = true;
	if (nw_system_in_transition())
		return next_ns;

	for (visited = 0; *alone && visited < nr_cpu_ids; visited++) {
		u64 overdue_ns;

		cpu = nw_next_in_ring(cpu);
		if (cpu >= nr_cpu_ids || cpu == self)
			break;
		overdue_ns = nw_overdue_at_ns(cpu);
		next_ns = min(next_ns, visit(cpu, overdue_ns, seed, now));
		*alone = now >= overdue_ns;
	}
	return max(next_ns, now + visited * REST_PER_VISIT_NS);
}

/* The walk ends at a CPU that can do the same. */
u64 nw_buddy_stand_in(u32 *seed, u64 now)
{
	unsigned int self = smp_processor_id(), cpu = self;
	u64 next_ns = U64_MAX;

	if (!NW_CAN_SEND_NMI || nw_system_in_transition())
		return next_ns;
	for (unsigned int step = 0; step < nr_cpu_ids; step++) {
		cpu = nw_next_in_ring(cpu);
		if (cpu >= nr_cpu_ids || cpu == self || !nw_is_overdue(cpu, now) ||
		    nw_counter_is_alive(cpu, now))
			break;
		next_ns = min(next_ns, send_nmis(cpu, true, seed, now));
	}
	return next_ns;
}
