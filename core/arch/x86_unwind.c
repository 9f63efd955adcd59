// SPDX-License-Identifier: GPL-2.0
/* x86-64: the kernel's own unwinder, and frame pointers in user space. */
#include <linux/uaccess.h>
#include <asm/text-patching.h>
#include <asm/unwind.h>

#include "arch/inspect.h"
#include "arch/unwind.h"

#define MAX_LEAF_BYTES 1024

/* Frame pointers skip the caller of a function that has made no frame. Zero if it has one. */
static unsigned long frameless_caller(struct pt_regs *regs)
{
	struct {
		u8 opcode;
		s32 offset;
	} __packed call;
	unsigned long caller;

	if (!nw_is_ram(regs->sp) || get_kernel_nofault(caller, (unsigned long *)regs->sp))
		return 0;
	if (caller < __START_KERNEL_map + sizeof(call) || caller >= MODULES_END ||
	    copy_from_kernel_nofault(&call, (void *)caller - sizeof(call), sizeof(call)))
		return 0;
	if (call.opcode != CALL_INSN_OPCODE || regs->ip - (caller + call.offset) >= MAX_LEAF_BYTES)
		return 0;
	return caller;
}

/* The same calls serve ORC and frame pointers. Both start at the caller of @regs. */
unsigned int nw_arch_unwind(u64 *frames, unsigned int max, struct pt_regs *regs,
			    unsigned long *outer)
{
	unsigned long link = IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) ? frameless_caller(regs) : 0;
	struct unwind_state state;
	unsigned int count = 0;

	*outer = 0;
	nw_push_frame(frames, &count, max, NMIWATCH_FRAME_PC, regs->ip);
	if (link)
		nw_push_frame(frames, &count, max, NMIWATCH_FRAME_LINK, link);
	for (unwind_start(&state, current, regs, NULL); !unwind_done(&state);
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

static bool follow_user_frame(struct nw_user_frame *frame)
{
	return !copy_from_user_nmi(frame, (void __user *)frame->fp, sizeof(*frame));
}

unsigned int nw_arch_user_callers(u64 *frames, unsigned int max, struct pt_regs *regs)
{
	struct nw_user_frame frame = { .fp = regs->bp };

	if (!user_64bit_mode(regs))
		return 0;
	if (copy_from_user_nmi(&frame.caller, (void __user *)regs->sp, sizeof(frame.caller)))
		frame.caller = 0;
	return nw_walk_user(frames, max, regs->sp, frame, follow_user_frame);
}
