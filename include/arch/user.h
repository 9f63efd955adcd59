/* SPDX-License-Identifier: GPL-2.0 */
/* The current task's user space, as a pulse sees it. */
#ifndef NW_ARCH_USER_H
#define NW_ARCH_USER_H

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "uapi/nmiwatch_stack.h"

/* Code may keep this much below its stack pointer. */
#define NW_RED_ZONE_BYTES (IS_ENABLED(CONFIG_X86_64) ? 128 : 0)

/**
 * struct nw_user_state - what it takes to copy a stack
 * @registers: in DWARF's order
 * @nr_registers: how many there are
 * @thread_pointer: C libraries put a thread's own data just above its stack
 */
struct nw_user_state {
	u64 registers[NMIWATCH_GROUP_WORDS];
	unsigned int nr_registers;
	unsigned long thread_pointer;
};

/* Whether the user-mode @regs are 64-bit code's, and its memory can be read now. */
bool nw_arch_may_copy_stack(struct pt_regs *regs);
void nw_arch_user_state(struct nw_user_state *state, const struct pt_regs *regs);

#ifdef CONFIG_ARM64
/* In a context switch, the next task's memory is mapped while this one is still current. */
static inline bool nw_arch_own_memory_is_mapped(void)
{
	/* All but the ASID and the CnP bit. */
	u64 table = read_sysreg(ttbr0_el1) & GENMASK_ULL(47, 1);
	phys_addr_t own;

	if (!current->mm)
		return false;
	own = virt_to_phys(current->mm->pgd);
	return system_uses_ttbr0_pan() || table == phys_to_ttbr(own);
}
#endif

#endif
