/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding the stacks that a pulse has interrupted, and those of sleeping tasks. */
#ifndef NW_ARCH_UNWIND_H
#define NW_ARCH_UNWIND_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "sample.h"
#include "stack.h"

void nw_arch_unwind_setup(void);

/*
 * nw_push_frame() the stack of the kernel-mode @regs of the interrupt or NMI that is running.
 * @outer gets the address of the next saved registers on the stack, or zero.
 * Returns how many frames there were: more than @max if some did not fit.
 */
#ifdef CONFIG_X86_64
/* The whole stack, if ORC's rules for all of it are cached and it fits. Otherwise returns zero. */
#ifdef CONFIG_UNWINDER_ORC
unsigned int nw_orc_unwind(u64 *frames, unsigned int max, const struct pt_regs *regs);
#else
#define nw_orc_unwind(...) 0
#endif

/* After that has given @count frames, which is too few to be believed. */
unsigned int nw_x86_unwind_again(u64 *frames, unsigned int count, unsigned int max,
				 struct pt_regs *regs, unsigned long *outer);

static inline unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
					  unsigned long *outer)
{
	unsigned int count = nw_orc_unwind(frames, max, regs);

	*outer = 0;
	return count > 2 ? count : nw_x86_unwind_again(frames, count, max, regs, outer);
}
#else
unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
			    unsigned long *outer);
#endif

/*
 * The same for a task that is on no CPU, from its last context switch. The caller keeps its stack
 * from being freed. If the task runs meanwhile, the frames mean nothing.
 */
unsigned int nw_arch_unwind_task(u64 *frames, unsigned int max, struct task_struct *task,
				 unsigned long *outer);

/* In the interrupt of a call from another CPU: the registers of what it interrupted, or NULL. */
struct pt_regs *nw_arch_ipi_regs(void);

/* In the pulse that has @regs: at most @max frames of the user's. 32-bit code has only one. */
void nw_arch_unwind_user(struct nw_user_stack *stack, struct pt_regs *regs, unsigned int max);

/* Counts it in any case. Returns whether it fitted. */
static inline bool nw_push_frame(u64 *frames, unsigned int *count, unsigned int max,
				 enum nmiwatch_frame_kind kind, unsigned long address)
{
	if ((*count)++ >= max)
		return false;
	frames[*count - 1] = nw_frame(kind, address);
	return true;
}

/* The rest is for nw_arch_unwind_user(), in this order. */

/* Returns the registers with which the task left user space, or NULL if it has no stack there. */
static __always_inline struct pt_regs *nw_begin_user_stack(struct nw_user_stack *stack,
							   struct pt_regs *regs)
{
	if (!user_mode(regs)) {
		regs = task_pt_regs(current);
		/*
		 * In execve() the registers are one program's, and the memory may be the next's.
		 * Threads that the kernel runs for a process, such as io_uring's, have never been
		 * in user space.
		 */
		if (!current->mm || current->flags & PF_KTHREAD || current->in_execve ||
		    !user_mode(regs) || !instruction_pointer(regs))
			regs = NULL;
	}
	stack->regs = regs;
	stack->last_record = 0;
	if (unlikely(!regs)) {
		stack->nr_frames = 0;
		stack->truncated = false;
	}
	return regs;
}

/* @end is TASK_SIZE_MAX, which on x86 is no constant. */
static __always_inline bool nw_may_be_user_code(unsigned long address, unsigned long end)
{
	return address - 1 < end - 1;
}

/* @link is the caller if the function has no frame. Returns how many frames there are. */
static __always_inline size_t nw_push_user_pc(struct nw_user_stack *stack, unsigned long pc,
					      unsigned long link)
{
	stack->frames[0] = nw_frame(NMIWATCH_FRAME_PC, pc);
	stack->frames[1] = nw_frame(NMIWATCH_FRAME_LINK, link);
	return 1 + nw_may_be_user_code(link, TASK_SIZE_MAX);
}

/* What a frame pointer points to, on both architectures. */
struct nw_user_frame {
	unsigned long fp;
	unsigned long caller;
};

/*
 * Adds to @count frames, from records between @sp and @ceiling. @follow replaces a record with the
 * one that it points to, or zeroes its caller. Returns the new count, over @max if some are left.
 *
 * Whether a program keeps frame pointers cannot be told from here, so the chain is
 * followed as far as it looks like one, and the reader judges it.
 */
static __always_inline size_t nw_walk_user(struct nw_user_stack *stack, size_t count, size_t max,
					   unsigned long fp, unsigned long sp,
					   unsigned long ceiling,
					   void (*follow)(struct nw_user_frame *, unsigned long))
{
	struct nw_user_frame frame = { .fp = fp };
	unsigned long floor = sp, end = TASK_SIZE_MAX;

	/* Records lie above the stack pointer, and ascend. */
	while (fp >= floor && fp <= ceiling - sizeof(frame) && IS_ALIGNED(fp, sizeof(long))) {
		follow(&frame, ceiling);
		if (!nw_may_be_user_code(frame.caller, end))
			break;
		if (unlikely(count >= max)) {
			count = max + 1;
			break;
		}
		/* It needs no mark. */
		BUILD_BUG_ON(NMIWATCH_FRAME_RETURN);
		stack->frames[count++] = frame.caller;
		floor = fp + sizeof(frame);
		fp = frame.fp;
	}
	if (floor != sp)
		stack->last_record = floor - sizeof(frame);
	return count;
}

static __always_inline void nw_end_user_stack(struct nw_user_stack *stack, size_t count, size_t max)
{
	stack->nr_frames = min(count, max);
	stack->truncated = count > max;
}

#endif
