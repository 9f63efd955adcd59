/* SPDX-License-Identifier: GPL-2.0 */
/* Reading registers, memory and the state of interrupts. Any context, unless it says otherwise. */
#ifndef NW_ARCH_INSPECT_H
#define NW_ARCH_INSPECT_H

#include <linux/preempt.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#ifdef CONFIG_X86_64
#define NW_ISA nw_x86_isa
#else
#define NW_ISA nw_arm64_isa
#endif

/* On x86 a buddy's NMI gets a live stack. */
#define NW_CAN_READ_STACKS IS_ENABLED(CONFIG_ARM64)

static inline bool nw_arch_masked(const struct pt_regs *regs)
{
#ifdef CONFIG_X86_64
	return !(regs->flags & X86_EFLAGS_IF);
#else
	return !interrupts_enabled(regs);
#endif
}

/* In a kprobe's handler: whether the probed code runs in an NMI. x86's breakpoint counts as one. */
static inline bool nw_probe_is_in_nmi(void)
{
	return nmi_count() > (IS_ENABLED(CONFIG_X86_64) ? NMI_OFFSET : 0);
}

/* The first register that calls preserve, where a function likes to keep its argument. */
unsigned long nw_saved_register(const struct pt_regs *regs);

/* These put the registers in the order of their numbers, and return a bit for each. */
u32 nw_copy_registers(u64 *to, const struct pt_regs *regs);
/* As its last context switch saved them; none if they cannot be read. @pc is a return address. */
u32 nw_copy_sleepers_registers(u64 *to, u64 *pc, const struct task_struct *task);

u64 nw_strip_return_address(u64 address);

static inline bool nw_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/* Whether @address is in RAM, where a read has no side effect. */
bool nw_is_ram(unsigned long address);

/* Where the call that returns to @address goes, if the instruction itself says so; else zero. */
unsigned long nw_call_target(unsigned long address);

/* How many interrupts this CPU has taken, ticks and heartbeats included. Interrupts are off. */
unsigned int nw_interrupt_count(void);

/* In an NMI: whether entry code may have held it up, and another interrupt is next in line. */
bool nw_is_between_interrupts(void);

#endif
