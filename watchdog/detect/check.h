/* SPDX-License-Identifier: GPL-2.0 */
/* A check is a pulse that the detectors look at. This is what they all know of it. */
#ifndef NW_CHECK_H
#define NW_CHECK_H

#include "clock.h"
#include "limits.h"
#include "pulse.h"
#include "watchdog/incident/life_cycle.h"

/* Each CPU has one, which check.c writes in that CPU's pulses and kicks. */
struct nw_check {
	unsigned int cpu;
	const struct nw_incident *stall, *storm, *hog, *nosched;

	/* These hold during the check. */
	const struct nw_pulse *pulse;
	const struct nw_sample *sample;
	struct nw_limits limits;
	u64 now;
	u64 weight_ns;		/* the pulse's, and that of the NMIs that were skipped before it */
	u64 gap_ns;		/* since the last check */
	bool switched;		/* there was a context switch in that time */
	bool excused;		/* or an excuse */
	bool lingers;		/* it is stuck or hogged here; this is no passing interrupt */

	/* Other CPUs read these, at any time. */
	struct nw_task_mark task;
	u64 free_ns;		/* the last time that the CPU is known to have held no spinlock */
	u64 waiting_ns;		/* since when it has been taking a lock at one site, or zero */

	/* These carry over to the next check. */
	u64 wait_site;		/* the return address of that call */
	unsigned int strays;	/* how many samples in a row were elsewhere */
	unsigned int excuses;	/* for nw_was_excused() */
	bool was_nested;	/* the last sample was in an interrupt */
};

const struct nw_check *nw_last_check(unsigned int cpu);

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

const struct nw_check *nw_check_begin(const struct nw_pulse *pulse, u64 skipped_ns);

/* In a kick. An idle CPU's last pulse can be long ago, and the kick can give it work. */
void nw_check_note_idle(void);

/* Once a stall has been looked for: follows waits for a lock, and sets @lingers. */
void nw_check_stack(void);

/* After the incidents' own setup. */
int nw_check_setup(void);

#endif
