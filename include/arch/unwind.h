/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding the stacks that a pulse has interrupted, and those of sleeping tasks. */
#ifndef NW_ARCH_UNWIND_H
#define NW_ARCH_UNWIND_H

#include <linux/ptrace.h>

#include "sample.h"

/*
 * nw_push_frame() the stack of the kernel-mode @regs of the interrupt or NMI that is running.
 * @outer gets the address of the next saved registers on the stack, or zero.
 * Returns how many frames there were: more than @max if some did not fit.
 */
unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
			    unsigned long *outer);

/*
 * The same for a task that is on no CPU, from its last context switch. The caller keeps its stack
 * from being freed. If the task runs meanwhile, the frames mean nothing.
 */
unsigned int nw_arch_unwind_task(u64 *frames, unsigned int max, struct task_struct *task,
				 unsigned long *outer);

/* In the interrupt of a call from another CPU: the registers of what it interrupted, or NULL. */
struct pt_regs *nw_arch_ipi_regs(void);

/*
 * The same for the callers of the current task's user-mode @regs. 32-bit code has none.
 * @last_record gets the address of each frame record that gives one.
 */
unsigned int nw_arch_user_callers(u64 *frames, unsigned int max, struct pt_regs *regs,
				  unsigned long *last_record);

/* Counts it in any case. Returns whether it fitted. */
static inline bool nw_push_frame(u64 *frames, unsigned int *count, unsigned int max,
				 enum nmiwatch_frame_kind kind, unsigned long address)
{
	if ((*count)++ >= max)
		return false;
	frames[*count - 1] = nw_frame(kind, address);
	return true;
}

/* What a frame pointer points to, on both architectures. */
struct nw_user_frame {
	unsigned long fp;
	unsigned long caller;
};

static inline bool nw_may_be_user_code(unsigned long address)
{
	return address && address < TASK_SIZE_MAX;
}

/*
 * For nw_arch_user_callers(). @frame has the frame pointer, and what is the caller if the
 * function has no frame. @follow replaces it with the one that it points to, if that is in memory.
 *
 * Whether a program keeps frame pointers cannot be told from here, so the chain is
 * followed as far as it looks like one, and the reader judges it.
 */
static __always_inline unsigned int nw_walk_user(u64 *frames, unsigned int max, unsigned long floor,
						 struct nw_user_frame frame,
						 unsigned long *last_record,
						 bool (*follow)(struct nw_user_frame *frame))
{
	unsigned int count = 0;

	if (nw_may_be_user_code(frame.caller) &&
	    !nw_push_frame(frames, &count, max, NMIWATCH_FRAME_LINK, frame.caller))
		return count;
	/* Records lie above the stack pointer, and ascend. */
	while (frame.fp >= floor && IS_ALIGNED(frame.fp, sizeof(long))) {
		floor = frame.fp + sizeof(frame);
		if (!follow(&frame) || !nw_may_be_user_code(frame.caller) ||
		    !nw_push_frame(frames, &count, max, NMIWATCH_FRAME_RETURN, frame.caller))
			break;
		*last_record = floor - sizeof(frame);
	}
	return count;
}

#endif
