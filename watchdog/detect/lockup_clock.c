// SPDX-License-Identifier: GPL-2.0
/* When a stall or a silence becomes a lockup. The header has the rules. */
#include "lockup_clock.h"

/* A host can leave a healthy vCPU waiting for seconds. */
#define MIN_SLOW_LOCKUP_NS (10ULL * NSEC_PER_SEC)

void nw_clocks_run(struct nw_clocks *clocks, const struct nw_limits *limits, enum nw_state state,
		   struct nw_facts facts, u64 dt_ns)
{
	if (facts.touched)
		*clocks = (struct nw_clocks) {};
	if (limits->period_ns < clocks->period_ns) {
		clocks->slow_ns = clocks->gapless_ns;
		clocks->hard_ns = min(clocks->hard_ns, clocks->gapless_ns);
	}
	clocks->period_ns = limits->period_ns;
	if (facts.touched || facts.preempted)
		return;

	clocks->slow_ns += dt_ns;
	clocks->gapless_ns += min(dt_ns, nw_fast_period_ns(limits));
	if (!facts.irqs_on && !facts.unproven) {
		clocks->hard_ns += dt_ns;
		clocks->hard_looks += clocks->hard_looks < NW_MIN_HARD_LOOKS;
	}
	/* A lockup that has been reported is not taken back. */
	if (facts.irqs_on && state != NW_LOCKUP) {
		clocks->hard_ns = 0;
		clocks->hard_looks = 0;
		clocks->gapless_ns = 0;
	}
}

enum nw_verdict nw_verdict(const struct nw_clocks *clocks, const struct nw_limits *limits,
			   u64 length_ns, u64 unexcused_ns)
{
	if (!limits->thresh_ns)
		return NW_VERDICT_NONE;
	if ((clocks->hard_ns >= limits->thresh_ns && clocks->hard_looks >= NW_MIN_HARD_LOOKS) ||
	    clocks->slow_ns >= max(limits->thresh_ns, MIN_SLOW_LOCKUP_NS))
		return limits->panic_ns && clocks->slow_ns >= limits->panic_ns ?
		       NW_VERDICT_PANIC : NW_VERDICT_LOCKUP;
	if (unexcused_ns < length_ns && length_ns >= nw_overlong_ns(limits))
		return NW_VERDICT_OVERLONG;
	return unexcused_ns >= limits->thresh_ns ? NW_VERDICT_SILENT : NW_VERDICT_NONE;
}
