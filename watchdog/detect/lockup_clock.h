/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a stall or a silence becomes a lockup. Plain functions, also compiled on the host.
 *
 * Each has two clocks, which every look at the CPU moves on:
 *
 *	what the look finds				hard		slow
 *	the code touched the watchdog			0		0
 *	the hypervisor has preempted the vCPU		unchanged	unchanged
 *	its counter's NMI, with interrupts on		0		+ dt
 *	silence, or a grace				unchanged	+ dt
 *	any other NMI of its own: the probe stands	+ dt		+ dt
 *
 * It is a lockup once hard >= threshold, or slow >= max(threshold, 10 s): a healthy machine can
 * look like the middle rows, but not for long. nw_verdict() decides that, and stall.c and
 * silence.c then call nw_incident_lockup(). From there on, the third row leaves hard unchanged.
 */
#ifndef NW_LOCKUP_CLOCK_H
#define NW_LOCKUP_CLOCK_H

#include "limits.h"
#include "watchdog/incident/incident.h"

/*
 * How many looks must have moved the hard clock. The first gaps may count for nine periods each,
 * so three pauses of a vCPU would make a threshold. A CPU that is stuck gets twenty looks or more.
 */
#define NW_MIN_HARD_LOOKS	8

/* All zeros at the start. */
struct nw_clocks {
	u64 hard_ns;
	u64 slow_ns;
	/*
	 * Lowering the threshold must not turn a pause that was already counted into a lockup.
	 * So this is what the clocks fall back to when the period shrinks.
	 */
	u64 gapless_ns;
	u64 period_ns;
	unsigned int hard_looks;	/* up to NW_MIN_HARD_LOOKS */
};

/* What a look finds. The first that is true picks the row above; none picks the last. */
struct nw_facts {
	bool touched;
	bool preempted;
	bool irqs_on;
	bool unproven;
};

/* In rising order. Each stands for a state that the incident should be in. */
enum nw_verdict {
	NW_VERDICT_NONE,
	/* For a threshold it has neither taken an interrupt nor been proven stuck. */
	NW_VERDICT_SILENT = NW_WARNED,
	/* It is excused, but has gone on for too long to pass without a report. */
	NW_VERDICT_OVERLONG = NW_REPORTED,
	NW_VERDICT_LOCKUP = NW_LOCKUP,
	NW_VERDICT_PANIC,
};

void nw_clocks_run(struct nw_clocks *clocks, const struct nw_limits *limits, enum nw_state state,
		   struct nw_facts facts, u64 dt_ns);

/* For a CPU that has taken no interrupt for @length_ns, and had no excuse for @unexcused_ns. */
enum nw_verdict nw_verdict(const struct nw_clocks *clocks, const struct nw_limits *limits,
			   u64 length_ns, u64 unexcused_ns);

static inline enum nw_state nw_state_for(enum nw_verdict verdict)
{
	return verdict == NW_VERDICT_PANIC ? NW_LOCKUP : (enum nw_state)verdict;
}

/* Whether an incident in @state has yet to be announced for that. */
static inline bool nw_is_news(enum nw_verdict verdict, enum nw_state state)
{
	return nw_state_for(verdict) > state;
}

#endif
