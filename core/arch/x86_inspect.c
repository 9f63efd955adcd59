// SPDX-License-Identifier: GPL-2.0
/* x86-64: reading registers, memory and the state of interrupts. */
#include <linux/kernel_stat.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <asm/switch_to.h>
#include <asm/text-patching.h>

#include "analysis/insn.h"
#include "arch/inspect.h"

/* What a device's registers are never mapped as. */
static bool is_cached(unsigned long address)
{
	unsigned int level;
	pte_t *pte = lookup_address(address, &level);

	return pte && !(pte_flags(ptep_get(pte)) & (_PAGE_PCD | _PAGE_PWT));
}

bool nw_is_ram(unsigned long address)
{
	unsigned long pfn;
	struct page *page;

	/* The first megabyte is mapped whole, its video memory too. */
	if (virt_addr_valid((void *)address))
		return __pa(address) >= SZ_1M;
	if (!is_vmalloc_addr((void *)address) &&
	    (address < MODULES_VADDR || address >= MODULES_END))
		return false;
	page = vmalloc_to_page((void *)address);
	pfn = page ? page_to_pfn(page) : 0;
	/* Holes in RAM are reserved, but so are the pages of the IRQ stacks. */
	return page && pfn_valid(pfn) && (!PageReserved(page) || is_cached(address));
}

u32 nw_copy_registers(u64 *to, const struct pt_regs *regs)
{
	const u64 numbered[] = {
		regs->ax, regs->cx, regs->dx, regs->bx, regs->sp, regs->bp, regs->si, regs->di,
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
	};

	memcpy(to, numbered, sizeof(numbered));
	return GENMASK(ARRAY_SIZE(numbered) - 1, 0);
}

u32 nw_copy_sleepers_registers(u64 *to, u64 *pc, const struct task_struct *task)
{
	unsigned long sp = READ_ONCE(task->thread.sp);
	struct inactive_task_frame frame;
	struct pt_regs regs;

	if (copy_from_kernel_nofault(&frame, (void *)sp, sizeof(frame)))
		return 0;
	regs = (struct pt_regs) {
		.bx = frame.bx, .sp = sp + sizeof(frame), .bp = frame.bp,
		.r12 = frame.r12, .r13 = frame.r13, .r14 = frame.r14, .r15 = frame.r15,
	};
	*pc = frame.ret_addr;
	return nw_copy_registers(to, &regs) & nw_x86_isa.preserved;
}

u64 nw_strip_return_address(u64 address)
{
	return address;
}

unsigned long nw_saved_register(const struct pt_regs *regs)
{
	return regs->bx;
}

/* The end of other instructions can look like a call, but then leads to no function. */
unsigned long nw_call_target(unsigned long address)
{
	struct {
		u8 opcode;
		s32 offset;
	} __packed call;

	if (copy_from_kernel_nofault(&call, (void *)address - sizeof(call), sizeof(call)))
		return 0;
	return call.opcode == CALL_INSN_OPCODE ? address + call.offset : 0;
}

unsigned int nw_interrupt_count(void)
{
	unsigned int count = this_cpu_read(nw_irq_stat_timer) + this_cpu_read(nw_irq_stat_work);

#ifdef CONFIG_SMP
	count += this_cpu_read(nw_irq_stat_call);
#endif
#if IS_ENABLED(CONFIG_HYPERV)
	/* There the tick does not come from the APIC's timer. */
	count += this_cpu_read(nw_irq_stat_stimer);
#endif
	return kstat_this_cpu->irqs_sum + count;
}

/* Nothing holds an NMI up. */
bool nw_is_between_interrupts(void)
{
	return false;
}
