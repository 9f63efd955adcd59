/* SPDX-License-Identifier: GPL-2.0 */
/* NMIs from one CPU to another, and what an architecture's counters do to NMIs. */
#ifndef NW_ARCH_NMI_H
#define NW_ARCH_NMI_H

#include <linux/ptrace.h>

/* arm64's own NMI IPI is not open to modules. */
#define NW_CAN_SEND_NMI IS_ENABLED(CONFIG_X86_64)

/* A PMU may go on counting while its overflow is handled: AMD's do, before Zen 4. */
#define NW_COUNTS_IN_HANDLER IS_ENABLED(CONFIG_X86_64)

/**
 * struct nw_nmi_ops - what to do in an NMI
 * @ours: it is one from nw_arch_send_nmi()
 * @outside: it is nobody's, and the kernel is about to act on it
 * @timer_has_fired: whether it is the dead-man timer's. If so, one of @ours follows at once.
 * @timer_was_due: after an overflow of our counter: whether it can have fired before that
 */
struct nw_nmi_ops {
	void (*ours)(struct pt_regs *regs);
	void (*outside)(struct pt_regs *regs);
	bool (*timer_has_fired)(bool unclaimed);
	bool (*timer_was_due)(void);
};

/* Whether NMIs from outside come to @cpu. One that finds another pending there is lost. */
static inline bool nw_gets_outside_nmis(unsigned int cpu)
{
	return IS_ENABLED(CONFIG_X86_64) && !cpu;
}

#ifdef CONFIG_X86_64
/* These may sleep. Shut down only once nothing can send one. */
int nw_arch_nmi_setup(const struct nw_nmi_ops *ops);
void nw_arch_nmi_shutdown(void);

/* On a CPU that has come online, before any buddy knows it. */
void nw_arch_nmi_cpu_online(void);

/* To an online CPU, unless our last is still on its way. From a hard interrupt or an NMI. */
void nw_arch_send_nmi(unsigned int cpu);

/* Whether such an NMI is on its way to this CPU, or is yet to reach our handler. */
bool nw_arch_nmi_is_posted(void);

/* Whether @cpu runs its idle task, and no interrupt. */
bool nw_arch_is_idle(unsigned int cpu);

/* Whether @cpu is halted in idle, where an ordinary interrupt sees what an NMI would. */
bool nw_arch_is_asleep(unsigned int cpu);

/* Whether a counter on @cpu makes its driver claim the NMIs of a BMC or a watchdog card. */
bool nw_arch_counter_hides_nmis(unsigned int cpu);
#else
static inline int nw_arch_nmi_setup(const struct nw_nmi_ops *ops) { return 0; }
static inline void nw_arch_nmi_shutdown(void) { }
static inline void nw_arch_nmi_cpu_online(void) { }
static inline void nw_arch_send_nmi(unsigned int cpu) { }
static inline bool nw_arch_nmi_is_posted(void) { return false; }
static inline bool nw_arch_is_idle(unsigned int cpu) { return false; }
static inline bool nw_arch_is_asleep(unsigned int cpu) { return false; }
static inline bool nw_arch_counter_hides_nmis(unsigned int cpu) { return false; }
#endif

#endif
