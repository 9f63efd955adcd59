// SPDX-License-Identifier: GPL-2.0
/* x86-64: what it takes to copy a user's stack. */
#include <linux/uaccess.h>

#include "arch/user.h"

static bool can_read(unsigned long address)
{
	char byte;

	return !copy_from_user_nmi(&byte, (void __user *)address, 1);
}

/*
 * Only such a read can tell a module whether the memory that is mapped is the task's own.
 * Either page can be the one that the task is faulting in.
 */
bool nw_arch_may_copy_stack(struct pt_regs *regs)
{
	return user_64bit_mode(regs) && (can_read(regs->sp) || can_read(regs->ip));
}

unsigned int nw_arch_dwarf_registers(u64 *to, const struct pt_regs *regs)
{
	const u64 registers[] = {
		regs->ax, regs->dx, regs->cx, regs->bx, regs->si, regs->di, regs->bp, regs->sp,
		regs->r8, regs->r9, regs->r10, regs->r11, regs->r12, regs->r13, regs->r14,
		regs->r15,
	};

	memcpy(to, registers, sizeof(registers));
	return ARRAY_SIZE(registers);
}

unsigned long nw_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}
