/* SPDX-License-Identifier: GPL-2.0 */
/* Further events, besides cycles, that every pulse reads. */
#ifndef NW_COUNTERS_H
#define NW_COUNTERS_H

#include <linux/percpu.h>

#include "reading.h"

#ifdef CONFIG_PERF_EVENTS
/**
 * nw_counters_choose() - have every pulse read these events, instead of those of @set
 * @set: all zeros at first; unchanged on failure
 * @what: the events
 * @count: how many, NMIWATCH_MAX_COUNTERS at most; zero cannot fail
 * @refused: on failure, the index of the event that it is about
 *
 * Context: May sleep, but waits only a second for a stuck CPU. They count a moment later.
 * Return: Zero, or -ENOENT if the machine lacks it, -EOPNOTSUPP if an NMI cannot read
 * it, -EEXIST if it is there twice, -ENOSPC if no slot is left, or -EAGAIN if trying it
 * out would call a stuck CPU.
 */
int nw_counters_choose(struct nw_counter_set *set, const struct nmiwatch_counter *what,
		       unsigned int count, unsigned int *refused);

/* Wait for that moment, for 5 s at most, or 1 s if it is only a stuck CPU that is missing. */
void nw_counters_settle(void);

/*
 * For the cycles source, whose events are in no slot: whether one of @type on @cpu can be made or
 * released without calling a CPU that is stuck. Sleeps for a second at most.
 */
bool nw_can_call_pmu(unsigned int cpu, u32 type);

/* Only that CPU's pulses write it. */
struct nw_last_reading {
	struct nw_reading reading;
	bool wanted;
};

DECLARE_PER_CPU(struct nw_last_reading, nw_last_readings);
extern bool nw_counters_wanted;

void nw_counters_read_slots(struct nw_reading *reading);

/* In a pulse. */
static __always_inline const struct nw_reading *nw_counters_read(u64 now)
{
	struct nw_last_reading *last = this_cpu_ptr(&nw_last_readings);
	/* Pairs with the release in nw_counters_choose(). */
	bool wanted = smp_load_acquire(&nw_counters_wanted);

	last->reading.time_ns = now;
	/* Once more after the last has gone, to mark the gap. */
	if (unlikely(wanted || last->wanted)) {
		last->wanted = wanted;
		nw_counters_read_slots(&last->reading);
	}
	return &last->reading;
}

/* These may sleep. A refresh makes those of a CPU that has come online. */
int nw_counters_setup(void);
void nw_counters_start(void);
void nw_counters_refresh(void);
void nw_counters_stop(void);
#else
static inline int nw_counters_choose(struct nw_counter_set *set,
				     const struct nmiwatch_counter *what, unsigned int count,
				     unsigned int *refused)
{
	*refused = 0;
	return count ? -ENOENT : 0;
}

static inline const struct nw_reading *nw_counters_read(u64 now)
{
	static const struct nw_reading nothing;

	return &nothing;
}

static inline void nw_counters_settle(void) { }
static inline int nw_counters_setup(void) { return 0; }
static inline void nw_counters_start(void) { }
static inline void nw_counters_refresh(void) { }
static inline void nw_counters_stop(void) { }
#endif

#endif
