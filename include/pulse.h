/* SPDX-License-Identifier: GPL-2.0 */
/* A pulse is one look at one CPU. A source causes it, and each user gets it. */
#ifndef NW_PULSE_H
#define NW_PULSE_H

#include <linux/ptrace.h>

#include "counts.h"
#include "rate.h"
#include "sample.h"

/* A gap between pulses is this CPU's own work, and no paused VM, up to this length at least. */
#define NW_MIN_PAUSE_NS	(20 * NSEC_PER_MSEC)

struct nw_pulse {
	struct pt_regs *regs;		/* of the interrupted code */
	unsigned long outer_regs;	/* where those of the code that it interrupted are, or 0 */
	const struct nw_sample *sample;
	const struct nw_reading *reading;
	u64 period_ns;			/* the mean time between pulses at present */
	u64 weight_ns;			/* the time that it stands for; 0 if it is no fair sample */
};

/* A row of /proc/nmiwatch/status, as far as the users fill it in. */
struct nw_row {
	enum nw_row_state {
		NW_ROW_OFF, NW_ROW_PENDING, NW_ROW_WATCHING, NW_ROW_DEGRADED, NW_ROW_STALLED
	} state;
	const char *reason;	/* why it is not watching */
	bool exempt;		/* it is not meant to be watched */
	bool sees_touches;	/* touch_nmi_watchdog() is honoured */
	u64 lockups, stalls;	/* since the module was loaded */
};

/**
 * struct nw_user - the watchdog or the sampler; all but @demand and @pulse may be NULL
 * @demand: lower the fields to what this CPU should do. Under the pulse lock.
 * @pulse: NMI or hard interrupt, under the pulse lock, on the CPU that was looked at
 * @beat: this CPU's heartbeat ran or was stopped. Interrupts are off.
 * @overdue: the heartbeat of @cpu is overdue. Hard interrupt, on a buddy.
 *	Returns how soon to be called again, or zero for no sooner than usual.
 * @work: after nw_queue_work(), in the same CPU's thread. May sleep.
 * @stop: after this CPU's last pulse, as it goes offline or the core stops.
 *	On that CPU. May sleep.
 * @describe: fill in the row for @cpu. Any CPU; must not wait for @cpu.
 */
struct nw_user {
	void (*demand)(struct nw_demand *demand);
	void (*pulse)(const struct nw_pulse *pulse);
	void (*beat)(void);
	u64 (*overdue)(unsigned int cpu, u64 now);
	void (*work)(void);
	void (*stop)(void);
	void (*describe)(unsigned int cpu, struct nw_row *row);
};

extern const struct nw_user *nw_users[];

#define nw_for_each_user(user) \
	for (const struct nw_user **next_ = nw_users, *user; (user = READ_ONCE(*next_)); next_++)

/* From the module's init, for good. Pulses may be running. */
void nw_add_user(const struct nw_user *user);

/* For the sources, in an NMI or a hard interrupt. @flags are NMIWATCH_SAMPLE_* bits. */
void nw_pulse(struct pt_regs *regs, u64 now, u64 period_ns, u64 weight_ns, u8 flags);
void nw_pulse_timed(struct pt_regs *regs, u64 now);
void nw_pulse_unweighted(struct pt_regs *regs, u64 now);

/* What this CPU's pulses have stood for so far. Only they write it. */
struct nw_weighed {
	u64 until_ns;	/* time of the last that had a weight */
	u64 idle_ns;	/* the weights of all that found it idle */
};

DECLARE_PER_CPU(struct nw_weighed, nw_weighed);

/* On the way from the exception that saved @regs. Returns the same as in outer_regs. */
unsigned long nw_take_sample(struct nw_sample *sample, struct pt_regs *regs);

#endif
