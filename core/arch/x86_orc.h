/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64: short cuts for the kernel's ORC unwinder, on the current task's stacks. Any context. */
#ifndef NW_X86_ORC_H
#define NW_X86_ORC_H

#include <asm/unwind.h>

#ifdef CONFIG_UNWINDER_ORC
void nw_orc_setup(void);

/*
 * Move @state on through the callers that are known, or to the end of the stack.
 * Returns how many it has put in @frames, which is @max at most.
 */
unsigned int nw_orc_skip(struct unwind_state *state, u64 *frames, unsigned int max);

/* The unwinder has given this return address. */
void nw_orc_learn(unsigned long address);
#else
static inline void nw_orc_setup(void) { }
static inline void nw_orc_learn(unsigned long address) { }

static inline unsigned int nw_orc_skip(struct unwind_state *state, u64 *frames, unsigned int max)
{
	return 0;
}
#endif

#endif
