// SPDX-License-Identifier: GPL-2.0
/* arm64: a frame-pointer unwinder, since the kernel exports none. */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <asm/insn-def.h>
#include <asm/pointer_auth.h>
#include <asm/stack_pointer.h>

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

/* After the first frame. @link is x30, or zero if that means nothing. */
static __always_inline unsigned int push_callers(u64 *frames, unsigned int max,
						 const struct task_struct *task, unsigned long fp,
						 unsigned long link, unsigned long *outer)
{
	unsigned int count = 1;
	struct record record;

	*outer = 0;
	while (IS_ALIGNED(fp, sizeof(long)) && read_record(task, &record, fp)) {
		unsigned long caller = ptrauth_strip_kernel_insn_pac(record.lr);
		enum nmiwatch_frame_kind kind = NMIWATCH_FRAME_RETURN;

		/* A leaf, a prologue and an epilogue have their caller in x30 alone. */
		if (link) {
			link = ptrauth_strip_kernel_insn_pac(link);
			if (link != caller && may_be_code(link) &&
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

unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
			    unsigned long *outer)
{
	*frames = nw_frame(NMIWATCH_FRAME_PC, regs->pc);
	return push_callers(frames, max, current, regs->regs[29], regs->regs[30], outer);
}

unsigned int nw_arch_unwind_task(u64 *frames, unsigned int max, struct task_struct *task,
				 unsigned long *outer)
{
	*frames = nw_frame(NMIWATCH_FRAME_RETURN,
			   ptrauth_strip_kernel_insn_pac(thread_saved_pc(task)));
	return push_callers(frames, max, task, thread_saved_fp(task), 0, outer);
}

/* Not copy_from_user_nofault(): in early 6.1 its hardening takes a lock. */
static __always_inline bool follow_user_frame(struct nw_user_frame *frame)
{
	const struct nw_user_frame __user *next = (void __user *)frame->fp;

	if (!user_access_begin(next, sizeof(*next)))
		return false;
	unsafe_get_user(frame->fp, &next->fp, err);
	unsafe_get_user(frame->caller, &next->caller, err);
	user_access_end();
	frame->caller = ptrauth_strip_user_insn_pac(frame->caller);
	return true;

err:
	user_access_end();
	return false;
}

struct pt_regs *nw_arch_ipi_regs(void)
{
	return get_irq_regs();
}

unsigned int nw_arch_user_callers(u64 *frames, unsigned int max, struct pt_regs *regs,
				  unsigned long *last_record)
{
	struct nw_user_frame frame = {
		regs->regs[29], ptrauth_strip_user_insn_pac(regs->regs[30])
	};
	/* No record lies that high. */
	unsigned long floor = nw_arch_own_memory_is_mapped() ? regs->sp : ULONG_MAX;
	unsigned int count;

	if (compat_user_mode(regs))
		return 0;
	pagefault_disable();
	count = nw_walk_user(frames, max, floor, frame, last_record, follow_user_frame);
	pagefault_enable();
	return count;
}
