/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Included ahead of every file. The code is written for the newest kernel;
 * this makes older ones look like it.
 */
#ifndef NW_COMPAT_H
#define NW_COMPAT_H

#define pr_fmt(fmt) "nmiwatch: " fmt

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "nmiwatch needs Linux 6.1 or later"
#endif

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "nmiwatch runs on x86-64 and arm64"
#endif

#if !defined(CONFIG_PRINTK) || !defined(CONFIG_PROC_FS) || !defined(CONFIG_SYSCTL)
#error "nmiwatch needs a kernel with printk, /proc and sysctls"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#include <linux/mm.h>

#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define console_srcu_read_lock() 0
#define console_srcu_read_unlock(cookie) ((void)(cookie))
#define console_srcu_read_flags(console) READ_ONCE((console)->flags)
#define for_each_console_srcu for_each_console
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define NW_CON_UNUSABLE 0
#else
#define NW_CON_UNUSABLE (CON_SUSPENDED | CON_NBCON)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0) && defined(CONFIG_ARM64)
#define ptrauth_strip_kernel_insn_pac(address) ptrauth_strip_insn_pac(address)
#define ptrauth_strip_user_insn_pac(address) ptrauth_strip_insn_pac(address)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define nw_module_text(module) ((module)->core_layout.base)
#define nw_module_text_bytes(module) ((module)->core_layout.text_size)
#else
#define nw_module_text(module) ((module)->mem[MOD_TEXT].base)
#define nw_module_text_bytes(module) ((module)->mem[MOD_TEXT].size)
#endif

#ifdef CONFIG_MODULES
#define nw_module_is_coming(state) ((state) == MODULE_STATE_COMING)
#else
#define nw_module_is_coming(state) false
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
#define __apic_send_IPI_mask(mask, vector) apic->send_IPI_mask(mask, vector)
/* These find the end of a table by its empty last entry. */
#define register_sysctl_sz(path, table, size) register_sysctl(path, table)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
#define nw_sysctl_const
#define reserve_mem_find_by_name(name, start, size) ((void)(size), 0)
#else
#define nw_sysctl_const const
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define NW_NO_CONSOLE_THREADS
/* Without real-time throttling, nothing makes room for ordinary tasks. */
#define NW_NO_FAIR_SERVER
#define nw_dump_detail_t enum kmsg_dump_reason
#define nw_dump_reason(detail) (detail)
/* In arm64's PMU driver, the cycle counter had the first index and the last bit. */
#define nw_pmu_bit(index) BIT(((index) - 1) % 32)
#else
#define nw_dump_detail_t struct kmsg_dump_detail *
#define nw_dump_reason(detail) ((detail)->reason)
#define nw_pmu_bit(index) BIT(index)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#include <linux/hrtimer.h>

static inline void nw_hrtimer_setup(struct hrtimer *timer,
				    enum hrtimer_restart (*function)(struct hrtimer *),
				    clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup nw_hrtimer_setup

/* On arm64 an exception's frame record was not empty, and had no type after it. */
#define nw_frame_type_is_regs(type) false
#else
#define nw_frame_type_is_regs(type) ((type) == FRAME_META_TYPE_PT_REGS)
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0)
#define nw_current_task pcpu_hot.current_task
#define nw_preempt_count pcpu_hot.preempt_count
#else
#define nw_current_task current_task
#define nw_preempt_count __preempt_count
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#include <linux/workqueue.h>

#define system_dfl_wq system_unbound_wq
#endif

/* In later kernels, only KVM gets to see the firmware's map. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 18, 0)
#define nw_may_be_ram(start, end) e820__mapped_raw_any(start, end, E820_TYPE_RAM)
#else
#define nw_may_be_ram(start, end) true
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(7, 2, 0)
#define nw_irq_stat_timer	irq_stat.apic_timer_irqs
#define nw_irq_stat_stimer	irq_stat.hyperv_stimer0_count
#define nw_irq_stat_work	irq_stat.apic_irq_work_irqs
#define nw_irq_stat_call	irq_stat.irq_call_count
#define nw_irq_stat_nmi		irq_stat.__nmi_count
#define nw_irq_stat_perf	irq_stat.apic_perf_irqs
#else
#define nw_irq_stat_timer	irq_stat.counts[IRQ_COUNT_APIC_TIMER]
#define nw_irq_stat_stimer	irq_stat.counts[IRQ_COUNT_HYPERV_STIMER0]
#define nw_irq_stat_work	irq_stat.counts[IRQ_COUNT_IRQ_WORK]
#define nw_irq_stat_call	irq_stat.counts[IRQ_COUNT_CALL_FUNCTION]
#define nw_irq_stat_nmi		irq_stat.counts[IRQ_COUNT_NMI]
#define nw_irq_stat_perf	irq_stat.counts[IRQ_COUNT_APIC_PERF]
#endif

/* In older kernels, SysRq-S may take locks and wake a thread. */
#define NW_SYSRQ_EJECTS_IN_NMI (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0))

/* Before 6.5 no header has it, as only the compiler calls it. */
void __stack_chk_fail(void);

#endif
