// SPDX-License-Identifier: GPL-2.0
/* How deep stacks go, and the user-space part of one. */
#include <linux/module.h>
#include <linux/sched/task_stack.h>

#include "arch/unwind.h"
#include "knob.h"
#include "stack.h"

unsigned int nw_max_stack __read_mostly = NMIWATCH_DEFAULT_STACK;

static DEFINE_MUTEX(holds_lock);
static unsigned int holds;

void nw_max_stack_hold(void)
{
	mutex_lock(&holds_lock);
	holds++;
	mutex_unlock(&holds_lock);
}

void nw_max_stack_release(void)
{
	mutex_lock(&holds_lock);
	holds--;
	mutex_unlock(&holds_lock);
}

static int set_max_stack(const struct nw_knob *knob, const char *text)
{
	int err;

	mutex_lock(&holds_lock);
	err = holds ? -EBUSY : nw_knob_set_number(knob, text);
	mutex_unlock(&holds_lock);
	return err;
}

NW_KNOB(max_stack, "1 to 127", "Frames kept of a stack",
	.set = set_max_stack, .value = &nw_max_stack, .min = 1, .max = NMIWATCH_MAX_STACK);

void nw_stack_setup(void)
{
	nw_add_knob(&max_stack_knob);
}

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

void nw_unwind_user(struct nw_user_stack *stack, struct pt_regs *regs, unsigned int nr_kernel)
{
	unsigned int max = READ_ONCE(nw_max_stack), count = 0;

	regs = user_registers(regs);
	max -= min(max, nr_kernel);
	stack->regs = regs;
	stack->last_record = 0;
	if (regs &&
	    nw_push_frame(stack->frames, &count, max, NMIWATCH_FRAME_PC, instruction_pointer(regs)))
		count += nw_arch_user_callers(stack->frames + 1, max - 1, regs,
					      &stack->last_record);
	stack->nr_frames = min(count, max);
	stack->truncated = count > max;
}
