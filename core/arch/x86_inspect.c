// SPDX-License-Identifier: GPL-2.0
/* x86-64: reading registers, memory and the state of interrupts. */
#include <linux/kernel_stat.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "arch/inspect.h"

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
	return page && pfn_valid(pfn) && !PageReserved(page);
}

unsigned long nw_saved_register(const struct pt_regs *regs)
{
	return regs->bx;
}

unsigned int nw_interrupt_count(void)
{
	unsigned int count = this_cpu_read(nw_irq_stat_timer) + this_cpu_read(nw_irq_stat_work);

#ifdef CONFIG_SMP
	count += this_cpu_read(nw_irq_stat_call);
#endif
	return kstat_this_cpu->irqs_sum + count;
}

/* Nothing holds an NMI up. */
bool nw_is_between_interrupts(void)
{
	return false;
}
