// SPDX-License-Identifier: GPL-2.0
/* How often a CPU is checked. It all runs on that CPU, under its pulse lock. */
#include "arch/nmi.h"
#include "check_rate.h"
#include "cycles.h"
#include "health.h"
#include "knobs.h"
#include "watchdog/incident/life_cycle.h"

/* While nothing is amiss. */
#define MAX_CHECKS_PER_PERIOD	8

/* Fast pulses leave the CPU this many times what they seem to take from it. */
#define SLACK_PER_LAG		4

/* In fast periods. */
#define STARVING_LAG		8

/* Between the pulses of a stall on the CPU that gets NMIs from outside, which ours can hide. */
#define SPARING_NS		(5 * NSEC_PER_MSEC)

DEFINE_PER_CPU(struct nw_check_rate, nw_check_rates);

/*
 * Whether any of this CPU's incidents has reached the state that is given for its kind. A loop
 * counts only until its report: the machine can go on working beside it for a long time.
 */
static __always_inline bool any_reached(enum nw_state stall, enum nw_state storm, enum nw_state hog)
{
	const struct nw_cpu_incidents *own = this_cpu_ptr(nw_incidents);
	const struct nw_incident *of = own->of;

	return nw_has_reached(&of[NW_KIND_STALL], stall) ||
	       nw_state_in(own->loop.incident.passed) == NW_CONFIRMED ||
	       nw_has_reached(&of[NW_KIND_NOSCHED], NW_CONFIRMED) ||
	       nw_has_reached(&of[NW_KIND_STORM], storm) || nw_has_reached(&of[NW_KIND_HOG], hog);
}

/* A counter stands still in its handler, so slow handlers show as pulses that are all late. */
void nw_note_lag(const struct nw_check *check)
{
	struct nw_check_rate *rate = this_cpu_ptr(&nw_check_rates);
	u64 late_ns = 0;

	if (check->sample->flags & NMIWATCH_SAMPLE_CYCLES &&
	    any_reached(NW_OPEN, NW_CONFIRMED, NW_CONFIRMED))
		late_ns = nw_cycles_lag_ns();
	rate->lag_ns = min(late_ns, rate->late_ns);
	rate->late_ns = late_ns;
	WRITE_ONCE(rate->starved, rate->lag_ns > STARVING_LAG * nw_fast_period_ns(&check->limits));
}

void nw_update_fast_rate(void)
{
	const struct nw_incident *stall = &this_cpu_ptr(nw_incidents)->of[NW_KIND_STALL];
	struct nw_limits limits;
	u64 period_ns;

	if (!any_reached(NW_CONFIRMED, NW_CONFIRMED, NW_CONFIRMED) && !stall->suspect) {
		nw_set_fast(0);
		return;
	}
	limits = nw_limits(smp_processor_id());
	period_ns = SLACK_PER_LAG * this_cpu_ptr(&nw_check_rates)->lag_ns;
	period_ns = max(period_ns, nw_fast_period_ns(&limits));
	if (nw_gets_outside_nmis(smp_processor_id()) && nw_has_reached(stall, NW_CONFIRMED))
		period_ns = max(period_ns, nw_has_reached(stall, NW_LOCKUP) ? limits.period_ns / 2 :
				min_t(u64, SPARING_NS, limits.period_ns / 10));
	nw_set_fast(period_ns < limits.period_ns ? period_ns : 0);
}

void nw_plan_next_check(const struct nw_check *check)
{
	u64 until_ns = 0;

	/* A heartbeat that fails to come ends a rest. */
	if (!any_reached(NW_OPEN, NW_OPEN, NW_TRACKED))
		until_ns = min(check->now + check->limits.period_ns / MAX_CHECKS_PER_PERIOD,
			       nw_deadline_ns(check->cpu));
	this_cpu_ptr(&nw_check_rates)->rest_until_ns = until_ns;
	if (until_ns)
		nw_set_fast(0);
	else
		nw_update_fast_rate();
}

void nw_check_next_pulse(void)
{
	this_cpu_ptr(&nw_check_rates)->rest_until_ns = 0;
}
