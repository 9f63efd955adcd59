// SPDX-License-Identifier: GPL-2.0
/* Each CPU's latest samples. */
#include "history.h"
#include "memory.h"
#include "pulse_lock.h"

#define TRIES 4

struct nw_history __percpu *nw_histories __read_mostly;

bool nw_history(unsigned int cpu, unsigned int age, struct nw_sample *sample)
{
	const struct nw_history *history = nw_history_of(cpu);

	for (int try = 0; try < TRIES; try++) {
		/* Pairs with the release in nw_history_commit(). */
		u64 index = smp_load_acquire(&history->pulses);

		if (age >= index)
			return false;
		index -= age + 1;
		/* A torn copy is caught below. */
		data_race(*sample = history->samples[index % NW_HISTORY_LEN]);
		/* Pairs with nw_pulse_lock(): whoever overwrote the slot has counted up to it. */
		smp_rmb();
		if (READ_ONCE(history->pulses) - index < NW_HISTORY_LEN)
			return true;
	}
	return false;
}

const struct nw_sample *nw_own_history(unsigned int age)
{
	const struct nw_history *history = this_cpu_ptr(nw_histories);

	nw_assert_pulse_locked();
	if (age >= min_t(u64, history->pulses, NW_HISTORY_LEN))
		return NULL;
	return &history->samples[(history->pulses - age - 1) % NW_HISTORY_LEN];
}

int nw_history_setup(void)
{
	nw_histories = nw_alloc_percpu(struct nw_history);
	return nw_histories ? 0 : -ENOMEM;
}
