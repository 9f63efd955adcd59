/* SPDX-License-Identifier: GPL-2.0 */
/* The current task's user space, as a pulse sees it. */
#ifndef NW_ARCH_USER_H
#define NW_ARCH_USER_H

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

/* Code may keep this much below its stack pointer. On arm64, Go's frame records begin there. */
#define NW_RED_ZONE_BYTES (IS_ENABLED(CONFIG_X86_64) ? 128 : 8)

/* Puts them in DWARF's order. Returns how many that is: 32 at most. */
unsigned int nw_arch_dwarf_registers(u64 *to, const struct pt_regs *regs);

/* C libraries put a thread's own data just above its stack. */
unsigned long nw_arch_thread_pointer(void);

#ifdef CONFIG_ARM64
static inline bool nw_arch_is_64_bit(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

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
#else
static inline bool nw_arch_is_64_bit(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

/* The kernel's own test is not exported. It also maps other memory to patch its text. */
static inline bool nw_arch_own_memory_is_mapped(void)
{
	return current->mm && read_cr3_pa() == __pa(current->mm->pgd);
}

/*
 * The user's registers, for a pulse whose @live ones are in the kernel, but not on the task's stack
 * below its saved ones. They last until the pulse ends.
 */
struct pt_regs *nw_x86_entering_regs(const struct pt_regs *live);
#endif

#endif
