// SPDX-License-Identifier: GPL-2.0
/*
 * Whoever calls a stuck CPU spins until it recovers. A roll call sends an interrupt that nobody
 * spins for, and sleeps until the answer. So it also finds a stall that is too young for the
 * watchdog, and one on a CPU that is not watched.
 */
#include <linux/smp.h>

#include "clock.h"
#include "roll_call.h"
#include "sleep.h"

/* An answer holds for this long, so that CPUs which all ask at once share it. */
#define FRESH_NS	NSEC_PER_MSEC

/* Each CPU has one on its way at most, which all who ask share. */
struct question {
	call_single_data_t call;	/* belongs to whoever has set @asked_ns */
	u64 asked_ns;			/* set by whoever asks, and cleared by the answer */
	u64 answered_ns;		/* by the answer */
};

static DEFINE_PER_CPU_ALIGNED(struct question, questions);

static void answer(void *info)
{
	struct question *question = info;

	WRITE_ONCE(question->answered_ns, nw_now());
	/* Pairs with the exchange in ask(). */
	smp_store_release(&question->asked_ns, 0);
}

static void ask(unsigned int cpu)
{
	struct question *question = per_cpu_ptr(&questions, cpu);

	if (nw_now() < READ_ONCE(question->answered_ns) + FRESH_NS)
		return;
	/* Fully ordered; pairs with the release in answer(). */
	if (cmpxchg64(&question->asked_ns, 0, nw_now()))
		return;
	INIT_CSD(&question->call, answer, question);
	/* It has gone offline, and nothing waits for such a CPU. */
	if (smp_call_function_single_async(cpu, &question->call))
		answer(question);
}

static bool answers(unsigned int cpu, u64 patience_ns)
{
	u64 asked_ns;

	while ((asked_ns = READ_ONCE(per_cpu(questions, cpu).asked_ns))) {
		if (nw_now() > asked_ns + patience_ns)
			return false;
		nw_sleep_us(100, 1000);
	}
	return true;
}

bool nw_roll_call(const struct cpumask *cpus, u64 patience_ns)
{
	unsigned int cpu;

	might_sleep();
	/* While one owes an answer from before, the others are left in peace. */
	for_each_cpu(cpu, cpus) {
		if (!answers(cpu, patience_ns))
			return false;
	}
	for_each_cpu_and(cpu, cpus, cpu_online_mask)
		ask(cpu);
	for_each_cpu(cpu, cpus) {
		if (!answers(cpu, patience_ns))
			return false;
	}
	return true;
}
