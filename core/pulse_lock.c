// SPDX-License-Identifier: GPL-2.0
/* Waiting for the pulses that are under way on any CPU. The header has the protocol. */
#include "pulse_lock.h"
#include "sleep.h"

DEFINE_PER_CPU(unsigned int, nw_pulse_seq);

void nw_pulse_sync(void)
{
	unsigned int cpu;

	might_sleep();
	/* Pairs with nw_pulse_lock(). */
	smp_mb();
	for_each_possible_cpu(cpu) {
		unsigned int *seq = per_cpu_ptr(&nw_pulse_seq, cpu);
		/* Both loads pair with nw_pulse_unlock(). */
		unsigned int seen = smp_load_acquire(seq);

		while ((seen & 1) && smp_load_acquire(seq) == seen) /* as above */
			nw_sleep_us(50, 200);
	}
}
