/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's latest samples. Its own pulses write them; anyone may copy one. */
#ifndef NW_HISTORY_H
#define NW_HISTORY_H

#include <linux/percpu.h>

#include "sample.h"

#define NW_HISTORY_LEN 8

struct nw_history {
	u64 pulses;	/* how many there were; the next goes to this index of @samples */
	u64 nmis;	/* how many of them were NMIs */
	u64 last_ns;	/* time of the last */
	struct nw_sample samples[NW_HISTORY_LEN];
};

extern struct nw_history __percpu *nw_histories;

static inline const struct nw_history *nw_history_of(unsigned int cpu)
{
	return per_cpu_ptr(nw_histories, cpu);
}

static inline u64 nw_last_pulse_ns(unsigned int cpu)
{
	return READ_ONCE(nw_history_of(cpu)->last_ns);
}

/* A pulse fills in the sample that this returns, and then commits it. */
static inline struct nw_sample *nw_history_begin(struct nw_history *history)
{
	struct nw_sample *sample = &history->samples[history->pulses % NW_HISTORY_LEN];

	/* Or the compiler works it out again for every field. */
	OPTIMIZER_HIDE_VAR(sample);
	return sample;
}

static inline void nw_history_commit(struct nw_history *history, u64 now)
{
	/* Pairs with the acquire in nw_history(). */
	smp_store_release(&history->pulses, history->pulses + 1);
	WRITE_ONCE(history->last_ns, now);
	if (in_nmi())
		WRITE_ONCE(history->nmis, history->nmis + 1);
}

/* Copy a sample, of @age zero for the latest. Returns whether there was one. Any context. */
bool nw_history(unsigned int cpu, unsigned int age, struct nw_sample *sample);

/* The same in a pulse, which has age zero, with no copy. NULL if there is none. */
const struct nw_sample *nw_own_history(unsigned int age);

int nw_history_setup(void);

#endif
