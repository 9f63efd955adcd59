/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From an NMI to the printer.
 *
 * An NMI can wake nobody, and what it prints waits for an irq_work on its own stuck CPU. So what
 * is to be said is only posted. Each CPU has two pending reports. One incident at a time claims
 * each, and nobody ever waits for one:
 *
 *	the incident				the printer (../report/printer.c), on any CPU
 *	takes NW_CLAIMED (acquire)
 *	fills in the report
 *	sets NW_DUE_REPORT (full barrier)	clears the attention flag (full barrier)
 *	joins the posters (full barrier)	finds the CPU among the posters
 *	raises the attention flag		takes NW_DUE_REPORT, and reads the report
 *						sets NW_LOGGED
 *	sets NW_DUE_END, and the flag
 *	drops NW_CLAIMED (release)		prints the end, then clears NW_DUE_END (release)
 *
 * No claim succeeds while NW_DUE_END is set, so the report stands still until then. Every
 * heartbeat looks at the flag. Only pending.c writes any of this.
 *
 * There are two exceptions. A silence posts its warning without a claim. So it does the end of
 * that, but only if there is no claim at that very instant: a lockup is never ended for it. And
 * a printer in an NMI raises the flag again, or posts again a report that another got stuck in.
 */
#ifndef NW_PENDING_H
#define NW_PENDING_H

#include <linux/bitops.h>
#include <linux/cpumask.h>

#include "incident.h"
#include "pulse.h"

/* For hogs, storms and overlong excuses; and for lockups. */
enum nw_severity { NW_SOFT, NW_HARD, NW_SEVERITIES };

enum nw_pending_bit {
	NW_CLAIMED,
	NW_LOGGED,	/* the report is in the kernel's log */
	/* What waits to be printed, in this order. */
	NW_DUE_SILENT,
	NW_DUE_REPORT,
	NW_DUE_REMINDER,
	NW_DUE_END,
};

#define NW_BUSY (BIT(NW_CLAIMED) | BIT(NW_DUE_END))

struct nw_pending {
	unsigned long bits;
	unsigned int cpu;		/* whose it is; never changes */

	/* For NW_DUE_REPORT: the incident as it was when it became worth one. */
	struct nw_incident incident;
	struct nw_samples samples;
	u64 thresh_ns;
	enum nw_source source;
	bool live;			/* if not, @sample is the last from before, and no @regs */
	struct nw_sample sample;
	struct pt_regs regs;

	/* For the others. */
	struct nw_length latest;
	bool preempted;			/* its hypervisor says so */
};

struct nw_pending *nw_pending(unsigned int cpu, enum nw_severity severity);

static inline bool nw_pending_has(const struct nw_pending *pending, enum nw_pending_bit bit)
{
	return test_bit(bit, &pending->bits);
}

/* Another incident has it, or the end of the last has yet to be printed: a claim would fail. */
static inline bool nw_pending_is_busy(const struct nw_pending *pending)
{
	return READ_ONCE(pending->bits) & NW_BUSY;
}

/* For the incident, in any context. @pulse is NULL for a silence. */
bool nw_pending_claim(struct nw_pending *pending);
void nw_pending_fill(struct nw_pending *pending, const struct nw_incident *incident,
		     const struct nw_samples *samples, const struct nw_pulse *pulse, u64 thresh_ns);
void nw_post_report(struct nw_pending *pending);
void nw_post_silent(struct nw_pending *pending, const struct nw_length *length, bool preempted);
void nw_post_reminder(struct nw_pending *pending, const struct nw_length *length);
void nw_post_end(struct nw_pending *pending, const struct nw_length *length, bool claimed);

/* One line for an entry of the incident log, rate-limited. Not from an NMI. */
void nw_post_line(unsigned int cpu, u64 id);

/* Once this CPU takes an interrupt, have a healthy one look at the flag. */
void nw_kick_printer(void);

/* For the printer, in any context. The flag also stands for text that no console has yet. */
bool nw_needs_attention(void);
void nw_set_attention(bool needed);
bool nw_pending_take(struct nw_pending *pending, enum nw_pending_bit due);
void nw_pending_set_logged(struct nw_pending *pending);
u64 nw_take_line(unsigned int cpu);

/* The CPUs that may have something due. One stays there until it is done, with nothing due. */
const struct cpumask *nw_posters(void);
void nw_pending_done(unsigned int cpu);

int nw_pending_setup(void);

#endif
