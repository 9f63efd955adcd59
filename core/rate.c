// SPDX-License-Identifier: GPL-2.0
/* How often each CPU takes pulses, and from which source. */
#include "pulse_lock.h"
#include "rate.h"

DEFINE_PER_CPU(struct nw_rates, nw_cpu_rates);

const char *nw_source_name(enum nw_source source)
{
	static const char *const names[] = {
		[NW_SOURCE_NONE] = "none",
		[NW_SOURCE_CYCLES] = "cycles",
		[NW_SOURCE_TIMER] = "timer",
	};

	return names[source];
}

bool nw_set_rates(enum nw_source source, const struct nw_demand *demand)
{
	struct nw_rates *rates = this_cpu_ptr(&nw_cpu_rates);
	bool changed = source != rates->source || demand->watch_ns != rates->watch_ns ||
		       demand->sample_ns != rates->sample_ns;

	WRITE_ONCE(rates->watch_ns, demand->watch_ns);
	WRITE_ONCE(rates->sample_ns, demand->sample_ns);
	WRITE_ONCE(rates->idle_ns, demand->idle_ns);
	WRITE_ONCE(rates->source, source);
	return changed;
}

bool nw_set_beat(u64 beat_ns)
{
	struct nw_rates *rates = this_cpu_ptr(&nw_cpu_rates);
	bool changed = beat_ns != rates->beat_ns;

	WRITE_ONCE(rates->beat_ns, beat_ns);
	return changed;
}

void nw_set_deadman(bool armed)
{
	if (nw_has_deadman() != armed)
		WRITE_ONCE(per_cpu(nw_cpu_rates, 0).deadman, armed);
}

void nw_set_fast(u64 period_ns)
{
	nw_assert_pulse_locked();
	WRITE_ONCE(this_cpu_ptr(&nw_cpu_rates)->fast_ns, period_ns);
}
