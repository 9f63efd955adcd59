/* SPDX-License-Identifier: GPL-2.0 */
/* How often each CPU takes pulses, and from which source. A CPU writes its own; anyone reads. */
#ifndef NW_RATE_H
#define NW_RATE_H

#include <linux/minmax.h>
#include <linux/percpu.h>

enum nw_source { NW_SOURCE_NONE, NW_SOURCE_CYCLES, NW_SOURCE_TIMER };

/* What the clients ask of one CPU. Zero asks for nothing. */
struct nw_demand {
	u64 watch_ns;	/* a pulse this often, by an NMI only where that is free or needed */
	u64 sample_ns;	/* a pulse this often, jittered, and by an NMI wherever possible */
	u64 idle_ns;	/* a pulse this often even in idle, where a counter stops */
	u64 beat_ns;	/* a heartbeat this often, because this CPU may be needed as a buddy */
};

struct nw_rates {
	enum nw_source source;
	u64 watch_ns, sample_ns, idle_ns;	/* as demanded */
	u64 beat_ns;	/* the longest time between heartbeats; zero when there is none */
	u64 fast_ns;	/* a pulse by NMI at least this often, whatever was demanded */
	bool deadman;
};

DECLARE_PER_CPU(struct nw_rates, nw_cpu_rates);

static inline const struct nw_rates *nw_rates(unsigned int cpu)
{
	return per_cpu_ptr(&nw_cpu_rates, cpu);
}

static inline const struct nw_rates *nw_own_rates(void)
{
	return this_cpu_ptr(&nw_cpu_rates);
}

static inline enum nw_source nw_source(unsigned int cpu)
{
	return READ_ONCE(nw_rates(cpu)->source);
}

/* Whether CPU 0 has a dead-man timer armed. */
static inline bool nw_has_deadman(void)
{
	return READ_ONCE(nw_rates(0)->deadman);
}

/* The period of the pulses that must be fair samples; zero at rest. */
static inline u64 nw_fair_period_ns(const struct nw_rates *rates)
{
	return min_not_zero(READ_ONCE(rates->sample_ns), READ_ONCE(rates->fast_ns));
}

/* The period of all pulses; zero if there are to be none. */
static inline u64 nw_period_ns(const struct nw_rates *rates)
{
	if (READ_ONCE(rates->source) == NW_SOURCE_NONE)
		return 0;
	return min_not_zero(nw_fair_period_ns(rates), READ_ONCE(rates->watch_ns));
}

const char *nw_source_name(enum nw_source source);

/* For this CPU, with interrupts off. They return whether its buddy should know. */
bool nw_set_rates(enum nw_source source, const struct nw_demand *demand);
bool nw_set_beat(u64 beat_ns);

/* For CPU 0, in any context. */
void nw_set_deadman(bool armed);

/* For this CPU, under its pulse lock. Zero ends it. */
void nw_set_fast(u64 period_ns);

#endif
