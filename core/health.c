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

static bool has_nmi_sender(unsigned int cpu, u64 now)
{
	unsigned int other;

	for_each_cpu(other, &ring) {
		if (other != cpu && (nw_is_healthy(other, now) || nw_counter_is_alive(other, now)))
			return true;
	}
	return false;
}

bool nw_takes_nmis(unsigned int cpu)
{
	if (nw_source(cpu) != NW_SOURCE_TIMER)
		return nw_source(cpu) == NW_SOURCE_CYCLES;
	return NW_CAN_SEND_NMI && has_nmi_sender(cpu, nw_now());
}

bool nw_misses_nmis(unsigned int cpu, u64 now)
{
	return nw_is_overdue(cpu, now) && nw_misses_pulses(cpu, now) && nw_takes_nmis(cpu);
}

bool nw_any_cpu_stuck(u64 now)
{
	unsigned int cpu;

	for_each_cpu(cpu, &ring) {
		if (now > NSEC_PER_SEC && nw_is_overdue(cpu, now - NSEC_PER_SEC))
			return true;
	}
	return false;
}

unsigned int nw_next_in_ring(unsigned int cpu)
{
	cpu = cpumask_next(cpu, &ring);
	return cpu < nr_cpu_ids ? cpu : cpumask_first(&ring);
}

unsigned int nw_healthy_other(unsigned int cpu, u64 now)
{
	unsigned int other;

	for_each_cpu(other, &ring) {
		if (other != cpu && nw_is_healthy(other, now))
			return other;
	}
	return nr_cpu_ids;
}

unsigned int nw_buddy_of(unsigned int cpu)
{
	unsigned int buddy = find_last_bit(cpumask_bits(&ring), cpu);

	if (buddy >= cpu)
		buddy = cpumask_last(&ring);
	return buddy < nr_cpu_ids ? buddy : cpu;
}

void nw_set_online(bool online)
{
	WRITE_ONCE(this_cpu_ptr(&nw_cpu_health)->online, online);
}

void nw_set_in_ring(bool in_ring)
{
	assign_bit(smp_processor_id(), cpumask_bits(&ring), in_ring);
	/* Pairs with itself: of two CPUs that join at once, one must see the other. */
	smp_mb__after_atomic();
}

void nw_set_stuck(bool stuck)
{
	struct nw_health *health = this_cpu_ptr(&nw_cpu_health);

	nw_assert_pulse_locked();
	if (stuck != (health->stuck_seq & 1))
		WRITE_ONCE(health->stuck_seq, health->stuck_seq + 1);
}
