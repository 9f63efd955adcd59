// SPDX-License-Identifier: GPL-2.0
/* x86-64: a task's user registers, and what else it takes to copy its stack. */
#include <linux/sched/task_stack.h>

#include "arch/user.h"

/* Only a pulse uses it. */
static DEFINE_PER_CPU(struct pt_regs, entering_regs);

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

/* Before its first push, a system call keeps the stack pointer aside, and CR3 in its place. */
static unsigned long syscalls_sp(unsigned long sp)
{
	if (sp < TASK_SIZE_MAX && sp - __pa(current->mm->pgd) >= 2 * PAGE_SIZE)
		return sp;
	return this_cpu_read(cpu_tss_rw.x86_tss.sp2);
}

/*
 * Until the entry code has saved the user's registers, the task's are those of its last entry.
 * It pushes them in order, on the task's stack for a system call, and on the entry stack for an
 * interrupt or a fault. So those above the stack pointer are there, and the others are still live.
 * The same holds on the way out, as they are popped.
 */
struct pt_regs *nw_x86_entering_regs(const struct pt_regs *live)
{
	unsigned long entry_top = this_cpu_read(cpu_tss_rw.x86_tss.sp0), sp = live->sp;
	struct pt_regs *saved = task_pt_regs(current), *room = this_cpu_ptr(&entering_regs);
	const void *partial = saved;
	size_t unsaved;

	if (entry_top - sp < sizeof(struct entry_stack)) {
		const struct pt_regs *pushed = (struct pt_regs *)entry_top - 1;

		/* On the way in, the CPU itself has pushed these. */
		if (sp > (unsigned long)&pushed->ip || pushed->cs != saved->cs)
			return saved;
		partial = pushed;
	} else if (sp < PAGE_OFFSET) {
		sp = (unsigned long)(saved + 1);
	} else if (sp - (unsigned long)saved > sizeof(*saved)) {
		return saved;
	}
	unsaved = max_t(long, sp - (unsigned long)partial, 0);
	memcpy(room, live, unsaved);
	memcpy((void *)room + unsaved, partial + unsaved, sizeof(*room) - unsaved);
	if (unsaved > offsetof(struct pt_regs, ip)) {
		room->ip = live->cx;
		room->cs = saved->cs;
		room->sp = syscalls_sp(live->sp);
	}
	return room;
}
