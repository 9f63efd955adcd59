// SPDX-License-Identifier: GPL-2.0
/* x86-64: the kernel's own unwinder, and frame pointers in user space. */
#include <linux/uaccess.h>
#include <asm/text-patching.h>
#include <asm/unwind.h>

#include "arch/inspect.h"
#include "arch/unwind.h"
#include "arch/user.h"
#include "compat/touch.h"
#include "x86_orc.h"

#define MAX_LEAF_BYTES	1024
#define THUNK_BYTES	64
#define MAX_THUNK_WORDS	3

/* The word at @sp, if that can be a return address in the kernel or a module; or else zero. */
static unsigned long code_address_at(unsigned long sp)
{
	unsigned long address;

	if (sp - (unsigned long)current->stack <= THREAD_SIZE - sizeof(address))
		address = READ_ONCE_NOCHECK(*(unsigned long *)sp);
	else if (!nw_is_ram(sp) || get_kernel_nofault(address, (unsigned long *)sp))
		return 0;
	return address > __START_KERNEL_map + CALL_INSN_SIZE && address < MODULES_END ? address : 0;
}

/* Frame pointers skip the caller of a function that has made no frame. Zero if it has one. */
static unsigned long frameless_caller(struct pt_regs *regs)
{
	unsigned long caller = code_address_at(regs->sp);

	return caller && regs->ip - nw_call_target(caller) < MAX_LEAF_BYTES ? caller : 0;
}

/*
 * A retpoline jumps by returning, so it puts the target from a register where a return address
 * would be. Taken for one, that would name whatever lies before the target.
 */
static bool is_jump_target(const struct pt_regs *regs, unsigned long address)
{
	const unsigned long *reg = (const void *)regs;

	if (!cpu_feature_enabled(X86_FEATURE_RETPOLINE))
		return false;
	for (int i = 0; i < offsetof(struct pt_regs, orig_ax) / sizeof(*reg); i++) {
		if (reg[i] == address)
			return !nw_call_target(address);
	}
	return false;
}

/*
 * The same calls serve ORC and frame pointers. Both start at the caller of @regs. It stops short
 * of any registers that are in our probe's copy of an instruction, and returns them.
 */
static __always_inline struct pt_regs *push_callers(u64 *frames, unsigned int *count,
						    unsigned int max, struct pt_regs *regs,
						    unsigned long *outer)
{
	struct unwind_state state;

	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		bool partial = false, jumps;
		struct pt_regs *saved = unwind_get_entry_regs(&state, &partial);
		unsigned long address;
		unsigned int known;

		/* It takes long to find that an address is no code of the kernel's. */
		if (saved && user_mode(saved))
			break;
		address = unwind_get_return_address(&state);
		jumps = regs && !saved && address && is_jump_target(regs, address);
		regs = partial ? NULL : saved;
		if (jumps)
			continue;
		if (saved && nw_touch_probed_at(address))
			return saved;
		if (!address ||
		    !nw_push_frame(frames, count, max,
				   saved ? NMIWATCH_FRAME_PC : NMIWATCH_FRAME_RETURN, address))
			break;
		*outer = *outer ?: (unsigned long)saved;
		if (!saved)
			nw_orc_learn(address);
		known = nw_orc_skip(&state, frames + *count, max - *count);
		*count += known;
		if (known)
			regs = NULL;
	}
	return NULL;
}

/* The copy has neither a name nor a rule in ORC. The original has both, and the same stack. */
static noinline void push_saved(u64 *frames, unsigned int *count, unsigned int max,
				const struct pt_regs *regs, unsigned long *outer)
{
	struct pt_regs saved;

	if (copy_from_kernel_nofault(&saved, regs, sizeof(saved)))
		return;
	saved.ip = nw_touch_probed_at(saved.ip) ?: saved.ip;
	if (nw_push_frame(frames, count, max, NMIWATCH_FRAME_PC, saved.ip))
		push_callers(frames, count, max, &saved, outer);
}

/*
 * ORC is wrong about the way back from error_entry(), which every interrupt and exception takes.
 * The registers that it has saved are then on top of the stack, and their address is in RAX.
 */
static bool is_leaving_entry(const struct pt_regs *regs)
{
	const struct pt_regs *saved = (void *)regs->ax;
	u16 cs;

	return regs->ax - regs->sp <= sizeof(long) && nw_is_ram((unsigned long)&saved->cs) &&
	       !get_kernel_nofault(cs, (u16 *)&saved->cs) && cs == __KERNEL_CS;
}

/*
 * ORC has no rule for much of the thunks that stand in for a return or an indirect branch. They
 * make no frame, so the return address is on top of the stack, or under one of their own calls.
 */
static noinline void push_thunks_callers(u64 *frames, unsigned int *count, unsigned int max,
					 const struct pt_regs *regs, unsigned long *outer)
{
	struct pt_regs returned = *regs;

	for (int i = 0; i < MAX_THUNK_WORDS; i++) {
		returned.ip = code_address_at(returned.sp);
		returned.sp += sizeof(long);
		if (!returned.ip)
			return;
		if (abs((long)(returned.ip - regs->ip)) < THUNK_BYTES ||
		    is_jump_target(regs, returned.ip))
			continue;
		if (!nw_push_frame(frames, count, max, NMIWATCH_FRAME_RETURN, returned.ip))
			return;
		/* A call can be a function's last instruction. */
		returned.ip--;
		push_callers(frames, count, max, &returned, outer);
		/* If that leads nowhere, it was none. */
		if (*count > 2)
			return;
		*count = 1;
	}
}

void nw_arch_unwind_setup(void)
{
	nw_orc_setup();
}

/* For a stack of one or two frames. */
static noinline unsigned int mend(u64 *frames, unsigned int count, unsigned int max,
				  struct pt_regs *regs, unsigned long *outer)
{
	if (!*outer && is_leaving_entry(regs)) {
		*outer = regs->ax;
		push_saved(frames, &count, max, (void *)regs->ax, outer);
	} else if (count == 1 && code_address_at(regs->sp)) {
		push_thunks_callers(frames, &count, max, regs, outer);
	}
	return count;
}

static noinline unsigned int unwind_any(u64 *frames, unsigned int max, struct pt_regs *regs,
					unsigned long *outer)
{
	unsigned long link = IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) ? frameless_caller(regs) : 0;
	struct pt_regs *in_probe = regs;
	unsigned int count = 0;

	if (!nw_touch_probed_at(regs->ip)) {
		nw_push_frame(frames, &count, max, NMIWATCH_FRAME_PC, regs->ip);
		if (link)
			nw_push_frame(frames, &count, max, NMIWATCH_FRAME_LINK, link);
		in_probe = push_callers(frames, &count, max, regs, outer);
	}
	if (unlikely(in_probe))
		push_saved(frames, &count, max, in_probe, outer);
	else if (count <= 2 && IS_ENABLED(CONFIG_UNWINDER_ORC))
		return mend(frames, count, max, regs, outer);
	return count;
}

unsigned int nw_x86_unwind_again(u64 *frames, unsigned int count, unsigned int max,
				 struct pt_regs *regs, unsigned long *outer)
{
	if (!count)
		return unwind_any(frames, max, regs, outer);
	if (count == 1 || regs->ax - regs->sp <= sizeof(long))
		return mend(frames, count, max, regs, outer);
	return count;
}

unsigned int nw_arch_unwind_task(u64 *frames, unsigned int max, struct task_struct *task,
				 unsigned long *outer)
{
	struct unwind_state state;
	unsigned int count = 0;

	*outer = 0;
	for (unwind_start(&state, task, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);
		struct pt_regs *saved = unwind_get_entry_regs(&state, NULL);

		if (!address ||
		    !nw_push_frame(frames, &count, max,
				   saved ? NMIWATCH_FRAME_PC : NMIWATCH_FRAME_RETURN, address))
			break;
		*outer = *outer ?: (unsigned long)saved;
	}
	return count;
}

/* x86 notes them only for a device's interrupt and the timer's. */
struct pt_regs *nw_arch_ipi_regs(void)
{
	struct unwind_state state;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		if (unwind_get_entry_regs(&state, NULL))
			return unwind_get_entry_regs(&state, NULL);
	}
	return NULL;
}

/*
 * Keeps speculation out of the kernel. @ceiling is TASK_SIZE_MAX, so the mask is __VIRTUAL_MASK
 * without its test for five-level paging.
 */
static __always_inline void __user *mask_user(unsigned long address, unsigned long ceiling)
{
	return (void __user *)(address & (ceiling | ~PAGE_MASK));
}

static __always_inline void follow_user_frame(struct nw_user_frame *frame, unsigned long ceiling)
{
	const struct nw_user_frame __user *next = mask_user(frame->fp, ceiling);

	unsafe_get_user(frame->fp, &next->fp, fault);
	unsafe_get_user(frame->caller, &next->caller, fault);
	return;

fault:
	frame->caller = 0;
}

/* Zero if it is not in memory. */
static __always_inline unsigned long top_of_stack(unsigned long sp, unsigned long ceiling)
{
	unsigned long word;

	unsafe_get_user(word, (unsigned long __user *)mask_user(sp, ceiling), fault);
	return word;

fault:
	return 0;
}

void nw_arch_unwind_user(struct nw_user_stack *stack, struct pt_regs *live, unsigned int max)
{
	struct pt_regs *regs = nw_begin_user_stack(stack, live);
	unsigned long ceiling = TASK_SIZE_MAX;
	size_t count;

	if (!regs)
		return;
	if (unlikely((unsigned long)regs - live->sp >= THREAD_SIZE) && regs != live) {
		regs = nw_x86_entering_regs(live);
		stack->regs = regs;
	}
	pagefault_disable();
	/* Other memory is only ever mapped with interrupts off. */
	if (likely(user_64bit_mode(regs) && regs->sp <= ceiling - sizeof(long) &&
		   (live->flags & X86_EFLAGS_IF || nw_arch_own_memory_is_mapped())) &&
	    user_access_begin((void __user *)regs->sp, ceiling - regs->sp)) {
		count = nw_push_user_pc(stack, regs->ip, top_of_stack(regs->sp, ceiling));
		count = nw_walk_user(stack, count, max, regs->bp, regs->sp, ceiling,
				     follow_user_frame);
		user_access_end();
	} else {
		count = nw_push_user_pc(stack, regs->ip, 0);
	}
	pagefault_enable();
	nw_end_user_stack(stack, count, max);
}
