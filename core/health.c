// SPDX-License-Identifier: GPL-2.0
/* Each CPU's signs of life, and what others make of them. */
#include "arch/nmi.h"
#include "clock.h"
#include "health.h"
#include "history.h"
#include "pulse_lock.h"
#include "rate.h"

/* A source that has missed this many periods has stopped. */
#define MISSED_PERIODS 3

DEFINE_PER_CPU(struct nw_health, nw_cpu_health);

/* Each CPU writes its own bit, atomically. */
static struct cpumask ring __read_mostly;

/*
 * With every CPU stuck, each of their NMIs asks for one that is not. So a search goes through
 * candidates only, and strikes off those that have failed. A CPU puts itself back with its next
 * sign of life. Both are atomic, and a healthy machine writes neither mask.
 */
static struct cpumask maybe_healthy __read_mostly;
static struct cpumask maybe_counting __read_mostly;

u64 nw_overdue_at_ns(unsigned int cpu)
{
	u64 deadline_ns = nw_deadline_ns(cpu);

	return deadline_ns ? deadline_ns + READ_ONCE(nw_rates(cpu)->beat_ns) / 2 : U64_MAX;
}

bool nw_is_healthy(unsigned int cpu, u64 now)
{
	return !nw_is_stuck(cpu) && !nw_is_overdue(cpu, now);
}

bool nw_counter_is_alive(unsigned int cpu, u64 now)
{
	const struct nw_rates *rates = nw_rates(cpu);

	return nw_source(cpu) == NW_SOURCE_CYCLES &&
	       now <= READ_ONCE(nw_health(cpu)->overflow_ns) +
		      MISSED_PERIODS * max(nw_period_ns(rates), READ_ONCE(rates->watch_ns));
}

bool nw_misses_pulses(unsigned int cpu, u64 now)
{
	u64 watch_ns = READ_ONCE(nw_rates(cpu)->watch_ns);

	return watch_ns && now > nw_last_pulse_ns(cpu) + MISSED_PERIODS * watch_ns;
}

static unsigned int find_other(struct cpumask *candidates, bool (*passes)(unsigned int, u64),
			       unsigned int cpu, u64 now)
{
	unsigned int other;

	for_each_cpu(other, candidates) {
		if (other == cpu)
			continue;
		if (cpumask_test_cpu(other, &ring) && passes(other, now))
			return other;
		cpumask_clear_cpu(other, candidates);
		/* Pairs with stand_as_healthy() and nw_set_in_ring(): it may just be back. */
		smp_mb__after_atomic();
		if (cpumask_test_cpu(other, &ring) && passes(other, now)) {
			cpumask_set_cpu(other, candidates);
			return other;
		}
	}
	return nr_cpu_ids;
}

static bool has_nmi_sender(unsigned int cpu, u64 now)
{
	return nw_has_deadman() || nw_other_is_healthy(cpu, now) ||
	       find_other(&maybe_counting, nw_counter_is_alive, cpu, now) < nr_cpu_ids;
}

bool nw_takes_nmis(unsigned int cpu)
{
	if (nw_source(cpu) != NW_SOURCE_TIMER)
		return nw_source(cpu) == NW_SOURCE_CYCLES;
	return NW_CAN_SEND_NMI && has_nmi_sender(cpu, nw_now());
}

bool nw_has_backstop(unsigned int cpu)
{
	return nw_has_deadman() || nw_source(cpu) == NW_SOURCE_CYCLES ||
	       (NW_CAN_SEND_NMI && nw_source(nw_buddy_of(cpu)) == NW_SOURCE_CYCLES);
}

bool nw_misses_nmis(unsigned int cpu, u64 now)
{
	return nw_is_overdue(cpu, now) && nw_misses_pulses(cpu, now) && nw_takes_nmis(cpu);
}

unsigned int nw_next_in_ring(unsigned int cpu)
{
	cpu = cpumask_next(cpu, &ring);
	return cpu < nr_cpu_ids ? cpu : cpumask_first(&ring);
}

unsigned int nw_healthy_other(unsigned int cpu, u64 now)
{
	return find_other(&maybe_healthy, nw_is_healthy, cpu, now);
}

unsigned int nw_buddy_of(unsigned int cpu)
{
	unsigned int buddy = find_last_bit(cpumask_bits(&ring), cpu);

	if (buddy >= cpu)
		buddy = cpumask_last(&ring);
	return buddy < nr_cpu_ids ? buddy : cpu;
}

static void stand_as(struct cpumask *candidates)
{
	if (!cpumask_test_cpu(smp_processor_id(), candidates))
		cpumask_set_cpu(smp_processor_id(), candidates);
}

static void stand_as_healthy(void)
{
	/* Pairs with find_other(): it sees what we have stored, or we see our bit cleared. */
	smp_mb();
	stand_as(&maybe_healthy);
}

void nw_set_deadline(u64 deadline_ns)
{
	WRITE_ONCE(this_cpu_ptr(&nw_cpu_health)->deadline_ns, deadline_ns);
	stand_as_healthy();
}

void nw_stand_as_counting(void)
{
	/* Without a barrier: a later overflow makes up for a lost race. */
	stand_as(&maybe_counting);
}

void nw_set_online(bool online)
{
	WRITE_ONCE(this_cpu_ptr(&nw_cpu_health)->online, online);
}

void nw_set_in_ring(bool in_ring)
{
	assign_bit(smp_processor_id(), cpumask_bits(&ring), in_ring);
	/* Pairs with find_other(), and itself: of two that join at once, one sees the other. */
	smp_mb__after_atomic();
	stand_as(&maybe_healthy);
	stand_as(&maybe_counting);
}

void nw_set_stuck(bool stuck)
{
	struct nw_health *health = this_cpu_ptr(&nw_cpu_health);

	nw_assert_pulse_locked();
	if (stuck == (health->stuck_seq & 1))
		return;
	WRITE_ONCE(health->stuck_seq, health->stuck_seq + 1);
	if (!stuck)
		stand_as_healthy();
}
