/* SPDX-License-Identifier: GPL-2.0 */
/* A pulse is one look at one CPU. A source causes it, and each client gets it. */
#ifndef NW_PULSE_H
#define NW_PULSE_H

#include <linux/ptrace.h>

#include "rate.h"
#include "reading.h"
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

/* For the sources, in an NMI or a hard interrupt. @flags are NMIWATCH_SAMPLE_* bits. */
void nw_pulse(struct pt_regs *regs, u64 now, u64 period_ns, u64 weight_ns, u8 flags);
void nw_pulse_timed(struct pt_regs *regs, u64 now);
void nw_pulse_unweighted(struct pt_regs *regs, u64 now);
/* In a call from another CPU. One that is no sample is only a pulse if this CPU is overdue. */
void nw_pulse_in_ipi(bool is_sample);

/* What this CPU's pulses have stood for so far. Only they write it. */
struct nw_sampled_time {
	u64 until_ns;	/* time of the last that had a weight */
	u64 idle_ns;	/* the weights of all that found it idle */
};

DECLARE_PER_CPU(struct nw_sampled_time, nw_sampled_time);

/* On the way from the exception that saved @regs. Returns the same as in outer_regs. */
unsigned long nw_take_sample(struct nw_sample *sample, struct pt_regs *regs);

#endif
