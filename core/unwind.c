// SPDX-License-Identifier: GPL-2.0
/* The interrupted task's user stack. */
#include <linux/sched/task_stack.h>

#include "arch.h"
#include "cpu.h"

static struct pt_regs *user_registers(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	/* In execve() the registers are one program's, and the memory may be the next's. */
	if (!current->mm || current->flags & PF_KTHREAD || current->in_execve)
		return NULL;
	regs = task_pt_regs(current);
	/* Threads that the kernel runs for a process, such as io_uring's, have never been there. */
	return user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

void nw_unwind_user(const struct nw_pulse *pulse, struct nw_user_stack *stack)
{
	unsigned int max = READ_ONCE(nw_max_stack), count = 0;
	struct pt_regs *regs = user_registers(pulse->regs);

	max -= min_t(unsigned int, max, pulse->sample->nr_frames);
	if (regs &&
	    nw_push_frame(stack->frames, &count, max, NMIWATCH_FRAME_PC, instruction_pointer(regs)))
		count += nw_arch_user_callers(stack->frames + 1, max - 1, regs);
	stack->nr_frames = min(count, max);
	stack->truncated = count > max;
}
