/* SPDX-License-Identifier: GPL-2.0 */
/* How often a CPU is checked: seldom while nothing is amiss, and fast during an incident. */
#ifndef NW_CHECK_RATE_H
#define NW_CHECK_RATE_H

#include "check.h"

/* A CPU writes its own, under its pulse lock. Anyone reads @starved. */
struct nw_check_rate {
	u64 rest_until_ns;	/* pulses before this are skipped */
	u64 skipped_ns;		/* the weight of the NMIs among them */
	u64 late_ns;		/* nw_cycles_lag_ns() at the last check */
	u64 lag_ns;		/* the smaller of the last two such values */
	bool starved;		/* that is so much that our NMIs may be all that it gets to run */
};

DECLARE_PER_CPU(struct nw_check_rate, nw_check_rates);

/* A session can bring hundreds of times the pulses that we ask for. */
static inline bool nw_skip_pulse(const struct nw_pulse *pulse)
{
	struct nw_check_rate *rate = this_cpu_ptr(&nw_check_rates);

	if (pulse->sample->time_ns >= rate->rest_until_ns)
		return false;
	if (pulse->sample->flags & NMIWATCH_SAMPLE_NMI)
		rate->skipped_ns += pulse->weight_ns;
	return true;
}

static inline u64 nw_take_skipped_ns(void)
{
	struct nw_check_rate *rate = this_cpu_ptr(&nw_check_rates);
	u64 skipped_ns = rate->skipped_ns;

	rate->skipped_ns = 0;
	return skipped_ns;
}

static inline bool nw_is_starved(unsigned int cpu)
{
	return READ_ONCE(per_cpu(nw_check_rates, cpu).starved);
}

/* In an NMI, before the detectors. */
void nw_note_lag(const struct nw_check *check);

/* After the detectors: sets the rest, or fast pulses. */
void nw_plan_next_check(const struct nw_check *check);

/* Outside a check, after an incident of this CPU's has changed. */
void nw_update_fast_rate(void);

/* Check the next pulse, because the settings have changed. */
void nw_check_next_pulse(void);

#endif
