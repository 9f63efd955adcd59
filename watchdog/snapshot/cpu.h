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

/**
 * struct nw_view - the latest look at a CPU's code
 * @time_ns: when that was; zero if there has been none
 * @polling_ns: since when the looks have found it polling the same word
 * @outlook: what it found
 */
struct nw_view {
	u64 time_ns;
	u64 polling_ns;
	struct nw_outlook outlook;
};

struct nw_snapshot {
	u64 time_ns;
	bool nested;		/* it is in an interrupt */
	bool several_locks;	/* it has more than one lock taken or awaited */
	struct nw_stack stack;
	struct nw_view view;
	union {
		struct pt_regs regs;
		/* Those, and then the top of the stack. */
		unsigned long words[sizeof(struct pt_regs) / sizeof(long) + NW_PUSHED_WORDS];
	};
};

/* In a pulse. @passing: the code that runs is not what is stuck, so its words tie it to nothing. */
void nw_take_snapshot(const struct nw_pulse *pulse, const struct nw_view *view, bool passing);
void nw_save_words(struct nw_saved_words *saved, struct pt_regs *regs, unsigned long outer_regs);

/* Under a silence's lock. It has no registers, and is kept apart from the CPU's own. */
void nw_take_remote_snapshot(unsigned int cpu, const struct nw_stack *stack, unsigned long sp,
			     unsigned long outer_regs, const struct nw_view *view);

/* The rest is for any context. This is for another's stack, with no registers. */
void nw_save_stack_words(struct nw_saved_words *saved, unsigned long sp, unsigned long outer_regs);

/* A copy returns whether there is one. The words are overwritten in place. */
bool nw_copy_snapshot(unsigned int cpu, bool remote, struct nw_snapshot *to);
const struct nw_saved_words *nw_saved_words_of(unsigned int cpu, bool remote);

int nw_snapshot_setup(void);

#endif
