// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the current task's page tables without a lock. None is freed while interrupts are off.
 * get_user_pages_fast_only() would take a reference, and an NMI must not drop the last.
 */
#include <linux/mm.h>
#include <linux/sched.h>

#include "user_page.h"

/* No stack lies in a page of a gigabyte. */
bool nw_is_user_ram(unsigned long address)
{
	pgd_t *pgdp = pgd_offset(current->mm, address), pgd;
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;
	pte_t pte;

	if (address >= TASK_SIZE_MAX)
		return false;
	pgd = READ_ONCE(*pgdp);
	if (pgd_none(pgd))
		return false;
	p4dp = p4d_offset_lockless(pgdp, pgd, address);
	p4d = READ_ONCE(*p4dp);
	if (!p4d_present(p4d))
		return false;
	pudp = pud_offset_lockless(p4dp, p4d, address);
	pud = READ_ONCE(*pudp);
	if (!pud_present(pud) || pud_leaf(pud))
		return false;
	pmd = READ_ONCE(*pmd_offset_lockless(pudp, pud, address));
	if (!pmd_present(pmd))
		return false;
	if (pmd_leaf(pmd))
		return pfn_valid(pmd_pfn(pmd));
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return pte_present(pte) && !pte_special(pte);
}
