/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's signs of life, and what others make of them.
 *
 * A CPU writes only its own, through the setters below. Anyone reads them, in any context,
 * one word at a time.
 */
#ifndef NW_HEALTH_H
#define NW_HEALTH_H

#include <linux/percpu.h>

struct nw_health {
	bool online;		/* by the hotplug callbacks: it is between them */
	unsigned int stuck_seq;	/* by the stall detector: odd while it takes no interrupts */
	u64 deadline_ns;	/* by the heartbeat: when the next is due; zero if none is */
	u64 overflow_ns;	/* by the cycles source: when its counter last overflowed */
};

DECLARE_PER_CPU(struct nw_health, nw_cpu_health);

static inline const struct nw_health *nw_health(unsigned int cpu)
{
	return per_cpu_ptr(&nw_cpu_health, cpu);
}

static inline bool nw_is_online(unsigned int cpu)
{
	return READ_ONCE(nw_health(cpu)->online);
}

static inline bool nw_is_stuck(unsigned int cpu)
{
	return READ_ONCE(nw_health(cpu)->stuck_seq) & 1;
}

static inline u64 nw_deadline_ns(unsigned int cpu)
{
	return READ_ONCE(nw_health(cpu)->deadline_ns);
}

/* When a heartbeat that has not come counts as overdue; never, if none is expected. */
u64 nw_overdue_at_ns(unsigned int cpu);

static inline bool nw_is_overdue(unsigned int cpu, u64 now)
{
	return now >= nw_overdue_at_ns(cpu);
}

bool nw_is_healthy(unsigned int cpu, u64 now);
bool nw_counter_is_alive(unsigned int cpu, u64 now);
bool nw_misses_pulses(unsigned int cpu, u64 now);
bool nw_takes_nmis(unsigned int cpu);

/* Whether it would still get NMIs with every CPU stuck. */
bool nw_has_backstop(unsigned int cpu);

/* It is overdue, and takes no NMI though it should. */
bool nw_misses_nmis(unsigned int cpu, u64 now);

/* The CPUs that have a heartbeat form a ring. The next two return nr_cpu_ids for none. */
unsigned int nw_next_in_ring(unsigned int cpu);

/* Like nw_takes_nmis(), this does not get slower with the number of CPUs that are stuck. */
unsigned int nw_healthy_other(unsigned int cpu, u64 now);

/* The one before it in the ring, or itself if there is no other. */
unsigned int nw_buddy_of(unsigned int cpu);

static inline bool nw_other_is_healthy(unsigned int cpu, u64 now)
{
	return nw_healthy_other(cpu, now) < nr_cpu_ids;
}

/* The rest is for this CPU. */
void nw_set_deadline(u64 deadline_ns);
void nw_set_online(bool online);
void nw_set_in_ring(bool in_ring);

static inline void nw_set_overflow_time(u64 now)
{
	WRITE_ONCE(this_cpu_ptr(&nw_cpu_health)->overflow_ns, now);
}

/* After that, in the first overflow of any few milliseconds. */
void nw_stand_as_counting(void);

/* Under the pulse lock. */
void nw_set_stuck(bool stuck);

#endif
