// SPDX-License-Identifier: GPL-2.0
/* arm64: a frame-pointer unwinder, since the kernel exports none. */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <asm/insn-def.h>
#include <asm/pointer_auth.h>
#include <asm/stack_pointer.h>

#include "arch/inspect.h"
#include "arch/unwind.h"
#include "arch/user.h"

/* What x29 points to. */
struct record {
	unsigned long fp;
	unsigned long lr;
};

static bool is_on_stack_of(const struct task_struct *task, unsigned long address)
{
	return address - (unsigned long)task->stack <= THREAD_SIZE - sizeof(struct record);
}

/*
 * The IRQ stack's bounds are not exported. But if it was in use, this handler is
 * on it too, and what we want lies above us.
 */
static noinline bool read_irq_stack(struct record *to, unsigned long address)
{
	return address - current_stack_pointer <= IRQ_STACK_SIZE - sizeof(*to) &&
	       !copy_from_kernel_nofault(to, (void *)address, sizeof(*to));
}

/* Two words, at an aligned address. */
static __always_inline bool read_stack(const struct task_struct *task, struct record *to,
				       unsigned long address)
{
	struct record *from = (void *)address;

	if (unlikely(!is_on_stack_of(task, address))) {
		struct record copy;
		bool done = read_irq_stack(&copy, address);

		*to = copy;
		return done;
	}
	to->fp = READ_ONCE_NOCHECK(from->fp);
	to->lr = READ_ONCE_NOCHECK(from->lr);
	return true;
}

/* An exception's entry code leaves a record inside its pt_regs. It reads as their x29 and pc. */
static __always_inline bool read_record(const struct task_struct *task, struct record *record,
					unsigned long fp)
{
	unsigned long regs = fp - offsetof(struct pt_regs, stackframe);
	struct record next;

	if (!read_stack(task, record, fp))
		return false;
	if (record->fp || record->lr || !read_stack(task, &next, fp + sizeof(long)) ||
	    !nw_frame_type_is_regs(next.lr))
		return true;
	if (!read_stack(task, record, regs + offsetof(struct pt_regs, regs[29])) ||
	    !read_stack(task, &next, regs + offsetof(struct pt_regs, sp)))
		return false;
	record->lr = next.lr;
	return true;
}

/* Returns whether the record at @fp is such, and if so the x30 of those registers. */
static bool is_exception(const struct task_struct *task, unsigned long fp,
			 const struct record *record, unsigned long *link)
{
	unsigned long regs = fp - offsetof(struct pt_regs, stackframe);
	struct record saved;

	/* The pc is the word after the sp. */
	if (!read_stack(task, &saved, regs + offsetof(struct pt_regs, sp)) ||
	    saved.lr != record->lr ||
	    !read_stack(task, &saved, regs + offsetof(struct pt_regs, regs[29])))
		return false;
	*link = saved.lr;
	return saved.fp == record->fp;
}

/* x30 is a scratch register too. It may point at a device, so it is never followed. */
static bool may_be_code(unsigned long address)
{
	return !(address % AARCH64_INSN_SIZE) && address >= MODULES_VADDR && address < VMALLOC_END;
}

/* A leaf, a prologue and an epilogue have their caller in x30 alone. */
static __always_inline bool is_caller(unsigned long link, unsigned long recorded_caller)
{
	return link != recorded_caller && may_be_code(link);
}

/* After @count frames. @link is x30, or zero if that means nothing. */
static noinline unsigned int push_callers(u64 *frames, unsigned int count, unsigned int max,
					  const struct task_struct *task, unsigned long fp,
					  unsigned long link, unsigned long *outer)
{
	struct record record;

	while (IS_ALIGNED(fp, sizeof(long)) && read_record(task, &record, fp)) {
		unsigned long caller = ptrauth_strip_kernel_insn_pac(record.lr);
		enum nmiwatch_frame_kind kind = NMIWATCH_FRAME_RETURN;

		if (link) {
			link = ptrauth_strip_kernel_insn_pac(link);
			if (is_caller(link, caller) &&
			    !nw_push_frame(frames, &count, max, NMIWATCH_FRAME_LINK, link))
				break;
		}
		if (!record.fp)
			break;
		if (is_exception(task, fp, &record, &link)) {
			kind = NMIWATCH_FRAME_PC;
			*outer = *outer ?: fp - offsetof(struct pt_regs, stackframe);
		} else {
			link = 0;
		}
		if (!nw_push_frame(frames, &count, max, kind, caller))
			break;
		/* Records ascend, but for the one step from the IRQ stack to the task's. */
		if (record.fp <= fp &&
		    (is_on_stack_of(task, fp) || !is_on_stack_of(task, record.fp)))
			break;
		fp = record.fp;
	}
	return count;
}

/* For one that lies on the task's stack, with room for registers round it. */
static __always_inline bool read_plain_record(struct record *record, unsigned long fp)
{
	const struct pt_regs *regs = (void *)fp - offsetof(struct pt_regs, stackframe);

	record->fp = READ_ONCE_NOCHECK(((struct record *)fp)->fp);
	record->lr = READ_ONCE_NOCHECK(((struct record *)fp)->lr);
	return record->fp > fp && IS_ALIGNED(record->fp, sizeof(long)) &&
	       record->lr != READ_ONCE_NOCHECK(regs->pc);
}

void nw_arch_unwind_setup(void)
{
}

/* Most stacks are plain calls up to the record of the task's entry. push_callers() can do any. */
unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
			    unsigned long *outer)
{
	unsigned long first = (unsigned long)current->stack + offsetof(struct pt_regs, stackframe);
	unsigned long last = (unsigned long)&task_pt_regs(current)->stackframe;
	unsigned long fp = regs->regs[29], link = regs->regs[30];
	u64 *to = frames, *end = frames + max;
	struct record record;

	*outer = 0;
	*to++ = nw_frame(NMIWATCH_FRAME_PC, regs->pc);
	if (unlikely(fp - first >= last - first || !IS_ALIGNED(fp, sizeof(long)) || max < 3 ||
		     !read_plain_record(&record, fp)))
		return push_callers(frames, 1, max, current, fp, link, outer);

	link = ptrauth_strip_kernel_insn_pac(link);
	if (is_caller(link, ptrauth_strip_kernel_insn_pac(record.lr)))
		*to++ = nw_frame(NMIWATCH_FRAME_LINK, link);
	do {
		*to++ = nw_frame(NMIWATCH_FRAME_RETURN, ptrauth_strip_kernel_insn_pac(record.lr));
		fp = record.fp;
	} while (fp < last && to < end && read_plain_record(&record, fp));
	if (likely(fp == last))
		return to - frames;
	return push_callers(frames, to - frames, max, current, fp, 0, outer);
}

unsigned int nw_arch_unwind_task(u64 *frames, unsigned int max, struct task_struct *task,
				 unsigned long *outer)
{
	*frames = nw_frame(NMIWATCH_FRAME_RETURN,
			   ptrauth_strip_kernel_insn_pac(thread_saved_pc(task)));
	*outer = 0;
	return push_callers(frames, 1, max, task, thread_saved_fp(task), 0, outer);
}

struct pt_regs *nw_arch_ipi_regs(void)
{
	return get_irq_regs();
}

/* As two of unsafe_get_user(), but with nothing to test after them. */
static __always_inline void follow_user_frame(struct nw_user_frame *frame, unsigned long ceiling)
{
	const struct nw_user_frame __user *next = (void __user *)frame->fp;
	/* A fault zeroes it. This is also the register in which a signature is stripped. */
	register unsigned long caller asm("x30");

	asm volatile("1:	ldtr	%1, [%2, #8]\n"
		     "2:	ldtr	%0, [%2]\n"
		     "3:\n"
		     _ASM_EXTABLE_UACCESS_ERR_ZERO(1b, 3b, wzr, w30)
		     _ASM_EXTABLE_UACCESS_ERR_ZERO(2b, 3b, wzr, w30)
		     : "=r" (frame->fp), "=&r" (caller)
		     : "r" (uaccess_mask_ptr(next)));
	frame->caller = ptrauth_strip_user_insn_pac(caller);
}

void nw_arch_unwind_user(struct nw_user_stack *stack, struct pt_regs *regs, unsigned int max)
{
	bool masked = !user_mode(regs) && nw_arch_masked(regs);
	size_t count;

	regs = nw_begin_user_stack(stack, regs);
	if (!regs)
		return;
	if (unlikely(compat_user_mode(regs))) {
		nw_end_user_stack(stack, nw_push_user_pc(stack, regs->pc, 0), max);
		return;
	}
	count = nw_push_user_pc(stack, regs->pc, ptrauth_strip_user_insn_pac(regs->regs[30]));
	/* A context switch runs with interrupts off. */
	if (likely(!masked || nw_arch_own_memory_is_mapped())) {
		unsigned long tag = regs->sp - untagged_addr(regs->sp);

		pagefault_disable();
		uaccess_ttbr0_enable();
		count = nw_walk_user(stack, count, max, regs->regs[29],
				     regs->sp - NW_RED_ZONE_BYTES, tag + TASK_SIZE_MAX,
				     follow_user_frame);
		uaccess_ttbr0_disable();
		pagefault_enable();
	}
	nw_end_user_stack(stack, count, max);
}
