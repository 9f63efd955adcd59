/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A check is a pulse that the detectors look at. This is what they all know of it, and what is
 * remembered from one to the next.
 */
#ifndef NW_CHECK_H
#define NW_CHECK_H

#include "clock.h"
#include "limits.h"
#include "pulse.h"
#include "watchdog/incident/life_cycle.h"

struct nw_check {
	unsigned int cpu;
	u64 now;
	struct nw_limits limits;
	const struct nw_pulse *pulse;
	const struct nw_sample *sample;
	const struct nw_incident *stall, *storm, *hog;
	u64 weight_ns;	/* the pulse's, and that of the NMIs that were skipped before it */
	u64 gap_ns;	/* since the last check */
	bool switched;	/* there was a context switch in that time */
	bool excused;	/* or an excuse */
	bool typical;	/* the stack is what the CPU lingers in, and no interrupt that passes by */
};

/* A CPU's checks write its own. Anyone reads the first three. */
struct nw_activity {
	struct nw_task_mark task;
	u64 free_ns;		/* the last time that it is known to have held no spinlock */
	u64 waiting_ns;		/* since when its samples have been in lock functions, or zero */
	unsigned int strays;	/* how many in a row were not */
	unsigned int excuses;	/* for nw_was_excused() */
	u64 checked_ns;
	bool was_nested;	/* the last sample was in an interrupt */
};

DECLARE_PER_CPU(struct nw_activity, nw_activities);

static inline const struct nw_activity *nw_activity(unsigned int cpu)
{
	return per_cpu_ptr(&nw_activities, cpu);
}

static inline bool nw_is_nmi(const struct nw_check *check)
{
	return check->sample->flags & NMIWATCH_SAMPLE_NMI;
}

static inline bool nw_is_in_kernel(const struct nw_sample *sample)
{
	return sample->context == NMIWATCH_CONTEXT_TASK ||
	       sample->context == NMIWATCH_CONTEXT_SOFTIRQ ||
	       sample->context == NMIWATCH_CONTEXT_HARDIRQ;
}

void nw_check_begin(struct nw_check *check, const struct nw_pulse *pulse);

/* Once a stall has been looked for: sets @typical, and follows waits for a lock. */
void nw_check_stack(struct nw_check *check);

#endif
