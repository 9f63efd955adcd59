// SPDX-License-Identifier: GPL-2.0
/*
 * arm64: the stack of a CPU that takes no NMI, reconstructed from its memory by its buddy.
 *
 * Its registers are out of reach. But its task's preempt_count says what it is in, and so which
 * frame record is certain to be in use, the anchor:
 *
 *	no interrupt			the one at the top of the task's stack
 *	an interrupt or a softirq	the one at the top of the IRQ stack
 *	an interrupt of that softirq	the one in the pt_regs on the IRQ stack
 *
 * From there descent.c finds the frames inward. Those outward are followed as any unwinder does,
 * and must lead to the top of the task's stack. So what earlier interrupts have left is never
 * entered. An NMI gets no stack.
 *
 * That CPU may run on meanwhile, and its stack may go, so every read can fail.
 */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "analysis/names.h"
#include "arch/inspect.h"
#include "compat/task.h"
#include "descent.h"
#include "health.h"
#include "remote_stack.h"

/* In instructions read. It also bounds every loop here and in descent.c. */
#define BUDGET		30000

/* More than the frame of any function that call_on_irq_stack() calls. */
#define ROOT_BYTES	256

#define RECORD_IN_REGS	offsetof(struct pt_regs, stackframe)
#define CONTEXT_BITS	(NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)

#define SLOW_PATHS	"queued_spin_lock_slowpath queued_read_lock_slowpath queued_write_lock_slowpath"

struct reading {
	struct nw_descent descent;
	struct nw_remote_stack *to;
	const struct task_struct *task;
	unsigned long task_stack;
	unsigned long irq_stack;	/* zero if it is unknown */
	struct pt_regs *user_regs;
};

/* Each CPU writes its own. */
static DEFINE_PER_CPU(unsigned long, irq_stacks);
static DEFINE_PER_CPU(struct task_struct *, idle_tasks);

static bool is_on_own_task_stack(unsigned long address)
{
	return address - (unsigned long)current->stack < THREAD_SIZE;
}

/* It ends where the frame of our outermost caller on it does. Zero if we are not on it. */
static noinline unsigned long find_own_irq_stack(void)
{
	unsigned long fp = (unsigned long)__builtin_frame_address(0), lr = 0;
	struct nw_descent descent = { .code.budget = BUDGET };
	struct nw_prologue outermost;
	struct nw_record record;

	while (!is_on_own_task_stack(fp) && nw_read_record(&record, fp)) {
		if (is_on_own_task_stack(record.fp))
			return nw_find_function(&descent, &outermost, lr) && outermost.record ?
			       fp + outermost.record - IRQ_STACK_SIZE : 0;
		if (record.fp <= fp || record.fp - fp >= IRQ_STACK_SIZE)
			break;
		fp = record.fp;
		lr = record.lr;
	}
	return 0;
}

void nw_note_stacks(void)
{
	if (!this_cpu_read(irq_stacks) && in_hardirq() && !in_nmi())
		this_cpu_write(irq_stacks, find_own_irq_stack());
	if (is_idle_task(current))
		this_cpu_write(idle_tasks, current);
}

/* Zero if it cannot be read. */
static u64 word_at(const void *address)
{
	u64 word;

	return copy_from_kernel_nofault(&word, address, sizeof(word)) ? 0 : word;
}

static bool is_on_task_stack(const struct reading *r, unsigned long record)
{
	return record >= r->task_stack && record <= (unsigned long)r->user_regs + RECORD_IN_REGS;
}

static bool is_on_irq_stack(const struct reading *r, unsigned long record)
{
	return r->irq_stack && record - r->irq_stack <= IRQ_STACK_SIZE - sizeof(struct nw_record);
}

static void add_outer(struct nw_remote_stack *to, enum nmiwatch_frame_kind kind,
		      unsigned long address, unsigned long record)
{
	if (to->stack.nr_frames == NW_STACK_DEPTH) {
		to->stack.cut = true;
		return;
	}
	to->records[to->stack.nr_frames] = record;
	to->stack.frames[to->stack.nr_frames++] = nw_frame(kind, address);
}

static void add_inner(struct nw_remote_stack *to, enum nmiwatch_frame_kind kind,
		      unsigned long address, unsigned long record)
{
	unsigned int kept = min(to->stack.nr_frames + 1, NW_STACK_DEPTH) - 1;

	to->stack.cut |= kept < to->stack.nr_frames;
	to->stack.nr_frames = kept + 1;
	memmove(to->stack.frames + 1, to->stack.frames, kept * sizeof(u64));
	memmove(to->records + 1, to->records, kept * sizeof(u64));
	to->stack.frames[0] = nw_frame(kind, address);
	to->records[0] = record;
}

/* The registers of an exception from the kernel, if the record at @fp is theirs. */
static const struct pt_regs *regs_around(const struct reading *r, unsigned long fp)
{
	const struct pt_regs *regs = (void *)fp - RECORD_IN_REGS;
	const u64 *record = (void *)fp;

	if (!is_on_task_stack(r, (unsigned long)regs) && !is_on_irq_stack(r, (unsigned long)regs))
		return NULL;
	if (word_at(&regs->sp) != (unsigned long)(regs + 1))
		return NULL;
	if (!word_at(record) && !word_at(record + 1))
		return nw_frame_type_is_regs(word_at(record + 2)) ? regs : NULL;
	return word_at(record) == word_at(&regs->regs[29]) &&
	       word_at(record + 1) == word_at(&regs->pc) ? regs : NULL;
}

/* Adds the interrupted code, and returns its x29. */
static unsigned long cross_exception(struct reading *r, const struct pt_regs *regs)
{
	unsigned long link = ptrauth_strip_kernel_insn_pac(word_at(&regs->regs[30]));
	unsigned long fp = word_at(&regs->regs[29]), target;
	struct nw_record record;

	r->to->outer_regs = r->to->outer_regs ?: (unsigned long)regs;
	add_outer(r->to, NMIWATCH_FRAME_PC, word_at(&regs->pc), fp);
	if ((is_on_task_stack(r, fp) || is_on_irq_stack(r, fp)) && nw_read_record(&record, fp) &&
	    link != record.lr && nw_call_before(&r->descent.code, link, &target) >= NW_DIRECT_CALL)
		add_outer(r->to, NMIWATCH_FRAME_LINK, link, fp);
	return fp;
}

/* Starts afresh with the callers of the record at @fp. Returns whether they reach the top. */
static bool read_outward(struct reading *r, unsigned long fp)
{
	*r->to = (struct nw_remote_stack) {};
	while (fp != (unsigned long)r->user_regs + RECORD_IN_REGS) {
		const struct pt_regs *regs = regs_around(r, fp);
		struct nw_record record;
		unsigned long target;
		enum nw_call call;

		if (--r->descent.code.budget < 0 || !nw_read_record(&record, fp))
			return false;
		if (regs) {
			record.fp = cross_exception(r, regs);
		} else {
			call = nw_call_before(&r->descent.code, record.lr, &target);
			/* The code that started the boot CPU's idle task has been freed. */
			if (call == NW_NO_CALL || (call == NW_NO_CODE && r->task->pid))
				return false;
			add_outer(r->to, NMIWATCH_FRAME_RETURN, record.lr, record.fp);
		}
		/* Records ascend, but for the one step from the IRQ stack to the task's. */
		if (is_on_task_stack(r, record.fp) ? is_on_task_stack(r, fp) && record.fp <= fp :
		    !is_on_irq_stack(r, record.fp) || !is_on_irq_stack(r, fp) || record.fp <= fp)
			return false;
		fp = record.fp;
	}
	return true;
}

/* Whether the function of @frame may be in a fault or a trap. That leaves no mark when it ends. */
static bool may_be_in_trap(struct reading *r, const struct nw_call_frame *frame)
{
	const struct nw_prologue *function = &frame->callee;
	unsigned long regs = frame->record + function->record - function->depth -
			     sizeof(struct pt_regs);
	struct nw_record handler;

	return regs_around(r, regs + RECORD_IN_REGS) &&
	       regs - sizeof(handler) >= r->descent.low &&
	       nw_read_record(&handler, regs - sizeof(handler)) &&
	       handler.fp == regs + RECORD_IN_REGS &&
	       nw_function_is(&r->descent, handler.lr, "el1h_64_sync");
}

/* Adds the callees of the anchor @frame. Returns false if there is none, or any doubt. */
static bool read_inward(struct reading *r, struct nw_call_frame *frame)
{
	unsigned long anchor = frame->record, outer = anchor;
	enum nw_step_result result;

	r->descent.low = is_on_task_stack(r, anchor) ? r->task_stack : r->irq_stack;
	while ((result = nw_step_inward(&r->descent, frame)) == NW_STEPPED) {
		add_inner(r->to, NMIWATCH_FRAME_RETURN, frame->lr, outer);
		outer = frame->record;
	}
	if (frame->callee.size)
		add_inner(r->to, NMIWATCH_FRAME_PC, frame->callee.start, frame->record);
	return result == NW_INNERMOST && frame->record != anchor && !may_be_in_trap(r, frame);
}

static bool read_from_regs(struct reading *r, const struct pt_regs *regs)
{
	struct nw_call_frame frame = {
		.record = (unsigned long)regs + RECORD_IN_REGS,
		.top = (unsigned long)regs,
		.is_entry = true,
	};

	return read_outward(r, frame.record) && read_inward(r, &frame);
}

/* Whether one of the functions on the stack at @base matches. */
static bool has_function(struct reading *r, unsigned long base, const char *patterns)
{
	const struct nw_remote_stack *to = r->to;

	for (unsigned int i = to->stack.nr_frames; i--;) {
		unsigned long address = nmiwatch_frame_address(to->stack.frames[i]);

		if (to->records[i] - base < THREAD_SIZE &&
		    nw_function_is(&r->descent, address, patterns))
			return true;
	}
	return false;
}

/* Finds the call that switched to the IRQ stack, and adds its callers. */
static bool find_switch(struct reading *r, struct nw_call_frame *frame, bool *for_softirq)
{
	unsigned long top = r->irq_stack + IRQ_STACK_SIZE;
	struct nw_record record, outer;

	for (unsigned long fp = top - sizeof(record); r->irq_stack && fp >= top - ROOT_BYTES;
	     fp -= sizeof(long)) {
		if (!nw_read_record(&record, fp) || !is_on_task_stack(r, record.fp) ||
		    !nw_function_is(&r->descent, record.lr, "call_on_irq_stack") ||
		    !nw_read_record(&outer, record.fp) || !read_outward(r, fp))
			continue;
		*frame = (struct nw_call_frame) { .record = fp, .lr = record.lr, .top = top };
		*for_softirq = nw_function_is(&r->descent, outer.lr, "do_softirq_own_stack");
		return true;
	}
	return false;
}

/* An interrupt that finds a softirq on the IRQ stack stays there. */
static bool read_nested_interrupt(struct reading *r)
{
	unsigned long fp = r->irq_stack + IRQ_STACK_SIZE - sizeof(struct pt_regs) + RECORD_IN_REGS;

	for (; fp > r->irq_stack && --r->descent.code.budget >= 0; fp -= 16) {
		const struct pt_regs *regs = regs_around(r, fp);

		if (regs && read_outward(r, fp))
			return read_from_regs(r, regs);
	}
	return false;
}

static bool read_interrupt(struct reading *r, bool in_softirq)
{
	struct nw_call_frame frame;
	bool for_softirq;

	if (!find_switch(r, &frame, &for_softirq))
		return false;
	return for_softirq ? in_softirq && read_nested_interrupt(r) : read_inward(r, &frame);
}

/* ksoftirqd runs them on its own stack. */
static bool read_softirq(struct reading *r)
{
	struct nw_call_frame frame;
	bool for_softirq;

	if (find_switch(r, &frame, &for_softirq) && for_softirq)
		return read_inward(r, &frame) && has_function(r, r->irq_stack, NW_SOFTIRQS);
	return read_from_regs(r, r->user_regs) && has_function(r, r->task_stack, NW_SOFTIRQS);
}

/* Its result replaces its first argument. If the two are equal, later calls may yet tell. */
static bool is_in_system_call(struct reading *r)
{
	const struct pt_regs *regs = r->user_regs;
	s32 number;

	return !copy_from_kernel_nofault(&number, &regs->syscallno, sizeof(number)) &&
	       number != NO_SYSCALL && word_at(&regs->regs[0]) == word_at(&regs->orig_x0) &&
	       (r->to->stack.cut || has_function(r, r->task_stack, "__arm64_*"));
}

/* The way to idle or to user space leaves a whole chain behind, so it takes a sign of work. */
static bool read_task(struct reading *r, u32 count)
{
	unsigned int flags = READ_ONCE(r->task->flags);

	if (flags & PF_VCPU || !read_from_regs(r, r->user_regs))
		return false;
	if (nw_function_is(&r->descent, nmiwatch_frame_address(r->to->stack.frames[0]), SLOW_PATHS))
		return true;
	if (flags & PF_IDLE || !r->task->pid)
		return false;
	return count || flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING) ||
	       !READ_ONCE(r->task->mm) || is_in_system_call(r);
}

static u32 preempt_count_of(const struct task_struct *task)
{
	u32 count = READ_ONCE(task->thread_info.preempt.count);

#ifdef CONFIG_PREEMPT_RT
	count |= READ_ONCE(task->softirq_disable_cnt) & SOFTIRQ_MASK;
#endif
	return count;
}

static bool read_context(struct reading *r, u32 count)
{
	bool whole;

	if (count & NMI_MASK)
		return false;
	if (count & HARDIRQ_MASK) {
		whole = read_interrupt(r, count & SOFTIRQ_OFFSET);
		r->to->stack.context = NMIWATCH_CONTEXT_HARDIRQ;
	} else if (count & SOFTIRQ_OFFSET) {
		whole = read_softirq(r);
		r->to->stack.context = NMIWATCH_CONTEXT_SOFTIRQ;
	} else {
		whole = read_task(r, count);
		r->to->stack.context = NMIWATCH_CONTEXT_TASK;
	}
	return whole && r->descent.code.budget >= 0;
}

bool nw_read_remote_stack(struct nw_remote_stack *to, unsigned int cpu,
			  const struct task_struct *task)
{
	u64 deadline_ns = nw_deadline_ns(cpu);
	struct reading r = {
		.descent.code.budget = BUDGET,
		.to = to,
		.task = task ?: READ_ONCE(per_cpu(idle_tasks, cpu)),
		.irq_stack = READ_ONCE(per_cpu(irq_stacks, cpu)),
	};
	bool whole;
	u32 count;

	to->stack.nr_frames = 0;
	r.task_stack = r.task ? (unsigned long)READ_ONCE(r.task->stack) : 0;
	if (!r.task_stack || !nw_is_ram(r.task_stack))
		return false;
	r.user_regs = (struct pt_regs *)(r.task_stack + THREAD_SIZE) - 1;
#ifdef CONFIG_STACKPROTECTOR_PER_TASK
	r.descent.canary = r.task->stack_canary;
#endif
	count = preempt_count_of(r.task);
	/* Neither has a partner: they keep the reading between the two looks at the CPU's state. */
	smp_rmb();
	whole = read_context(&r, count);
	/* See above. */
	smp_rmb();
	if (whole && nw_running_task(cpu) == task && nw_deadline_ns(cpu) == deadline_ns &&
	    !((preempt_count_of(r.task) ^ count) & CONTEXT_BITS))
		return true;
	to->stack.nr_frames = 0;
	return false;
}
