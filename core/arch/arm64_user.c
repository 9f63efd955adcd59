// SPDX-License-Identifier: GPL-2.0
/* arm64: what it takes to copy a user's stack. */
#include "arch/user.h"

bool nw_arch_may_copy_stack(struct pt_regs *regs)
{
	return !compat_user_mode(regs) && nw_arch_own_memory_is_mapped();
}

void nw_arch_user_state(struct nw_user_state *state, const struct pt_regs *regs)
{
	memcpy(state->registers, regs->regs, sizeof(regs->regs));
	state->registers[ARRAY_SIZE(regs->regs)] = regs->sp;
	state->nr_registers = ARRAY_SIZE(regs->regs) + 1;
	state->thread_pointer = current->thread.uw.tp_value;
}
