// SPDX-License-Identifier: GPL-2.0
/* arm64: reading registers, memory and the state of interrupts. */
#include <linux/kernel_stat.h>
#include <linux/mm.h>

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

unsigned long nw_saved_register(const struct pt_regs *regs)
{
	return regs->regs[19];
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
