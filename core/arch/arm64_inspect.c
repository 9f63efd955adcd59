// SPDX-License-Identifier: GPL-2.0
/* arm64: reading registers, memory and the state of interrupts. */
#include <linux/kernel_stat.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <asm/insn.h>
#include <asm/pointer_auth.h>

#include "arch/inspect.h"

#define GIC_NOTHING_PENDING 1023

bool nw_is_ram(unsigned long address)
{
	struct page *page;

	if (virt_addr_valid((void *)address))
		return true;
	/* The kernel's image is in there too. */
	if (address < MODULES_VADDR || address >= VMALLOC_END)
		return false;
	page = vmalloc_to_page((void *)address);
	return page && pfn_is_map_memory(page_to_pfn(page));
}

u32 nw_copy_registers(u64 *to, const struct pt_regs *regs)
{
	memcpy(to, regs->regs, sizeof(regs->regs));
	to[31] = regs->sp;
	return U32_MAX;
}

/* They are x19 to x29, and then the stack pointer. */
u32 nw_copy_sleepers_registers(u64 *to, u64 *pc, const struct task_struct *task)
{
	struct cpu_context context;

	/* The caller finds out if it has run meanwhile. */
	data_race(context = task->thread.cpu_context);
	memcpy(to + 19, &context, offsetof(struct cpu_context, sp));
	to[31] = context.sp;
	*pc = nw_strip_return_address(context.pc);
	return GENMASK(29, 19) | BIT(31);
}

u64 nw_strip_return_address(u64 address)
{
	return ptrauth_strip_kernel_insn_pac(address);
}

unsigned long nw_saved_register(const struct pt_regs *regs)
{
	return regs->regs[19];
}

unsigned long nw_call_target(unsigned long address)
{
	unsigned long call = address - AARCH64_INSN_SIZE;
	__le32 insn;

	if (copy_from_kernel_nofault(&insn, (void *)call, sizeof(insn)) ||
	    !aarch64_insn_is_bl(le32_to_cpu(insn)))
		return 0;
	return call + sign_extend64(le32_to_cpu(insn), 25) * AARCH64_INSN_SIZE;
}

unsigned int nw_interrupt_count(void)
{
	return kstat_this_cpu->irqs_sum;
}

/* A pseudo-NMI implies a GICv3. */
bool nw_is_between_interrupts(void)
{
	return read_sysreg_s(SYS_ICC_HPPIR1_EL1) != GIC_NOTHING_PENDING;
}
