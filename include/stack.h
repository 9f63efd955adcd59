/* SPDX-License-Identifier: GPL-2.0 */
/* How deep stacks go, and the user-space part of one. */
#ifndef NW_STACK_H
#define NW_STACK_H

#include <linux/ptrace.h>

#include "sample.h"

/* The max_stack knob. */
extern unsigned int nw_max_stack;

/* Refuse changes to it while any hold is left. May sleep. */
void nw_max_stack_hold(void);
void nw_max_stack_release(void);

struct nw_user_stack {
	u8 nr_frames;		/* none for a task that is only ever in the kernel */
	bool truncated;		/* they and the kernel's frames have reached max_stack */
	struct pt_regs *regs;	/* where the task left user space, if it has frames */
	unsigned long last_record;	/* the frame record that gave the last frame, or zero */
	u64 frames[NMIWATCH_MAX_STACK];	/* as in a sample */
};

/* How many frames that leaves the user's part of @sample. */
static inline unsigned int nw_max_user_stack(const struct nw_sample *sample)
{
	unsigned int max = READ_ONCE(nw_max_stack);

	return max - min_t(unsigned int, max, sample->nr_frames);
}

void nw_stack_setup(void);

#endif
