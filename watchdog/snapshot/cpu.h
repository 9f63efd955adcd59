/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a CPU that may be stuck leaves of itself, for another CPU's report.
 *
 * Its own pulses write it, and cannot be waited for: a vCPU can be stopped in the middle of one.
 * So there are two snapshots. The CPU writes the older and then counts it, and a reader copies
 * the newer and checks that the count has not moved.
 */
#ifndef NW_SNAPSHOT_CPU_H
#define NW_SNAPSHOT_CPU_H

#include "analysis/graph.h"
#include "pulse.h"
#include "watchdog/incident/profile.h"

/* A hypervisor's wait has pushed the registers of a lock's slow path no further than this. */
#define NW_PUSHED_WORDS 16

struct nw_snapshot {
	u64 time_ns;
	bool nested;		/* it is in an interrupt */
	bool nested_lock;	/* and has more than one lock taken or awaited */
	struct nw_stack stack;
	union {
		struct pt_regs regs;
		/* Those, and then the top of the stack. */
		unsigned long words[sizeof(struct pt_regs) / sizeof(long) + NW_PUSHED_WORDS];
	};
};

/* In a pulse. */
void nw_take_snapshot(const struct nw_pulse *pulse);
void nw_save_words(struct nw_saved_words *saved, struct pt_regs *regs, unsigned long outer_regs);

/* Any context. A copy returns whether there is one. The words are overwritten in place. */
bool nw_copy_snapshot(unsigned int cpu, struct nw_snapshot *to);
const struct nw_saved_words *nw_saved_words_of(unsigned int cpu);

int nw_snapshot_setup(void);

#endif
