// SPDX-License-Identifier: GPL-2.0
/* arm64: what it takes to copy a user's stack. */
#include "arch/user.h"

unsigned int nw_arch_dwarf_registers(u64 *to, const struct pt_regs *regs)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[ARRAY_SIZE(regs->regs)] = regs->sp;
	return ARRAY_SIZE(regs->regs) + 1;
}

unsigned long nw_arch_thread_pointer(void)
{
	return current->thread.uw.tp_value;
}
