// SPDX-License-Identifier: GPL-2.0
/* Hardware that fails, or that QEMU lacks. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/nmi.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/perf_event.h>

#include "compat.h"
#include "hardware.h"

#define SLICE_US 100

/* Interrupts are on, or with ARG off and on by turns, for that many ms each. */
static __always_inline void mask_by_turns(const struct fault *fault)
{
	for (bool masked = false; !fault_is_over(fault); masked = !masked) {
		struct fault turn = fault_within(fault, fault->arg);

		if (masked)
			local_irq_disable();
		burn_until_over(&turn);
		if (masked)
			local_irq_enable();
	}
}

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>

static void mask_timer(bool masked)
{
	u32 entry = apic->read(APIC_LVTT) & ~APIC_LVT_MASKED;

	apic->write(APIC_LVTT, entry | (masked ? APIC_LVT_MASKED : 0));
	/* The interrupt that was masked is lost. */
	if (!masked)
		apic->send_IPI_self(LOCAL_TIMER_VECTOR);
}

/* The APIC holds back all interrupts. */
static noinline void inject_held_back(const struct fault *fault)
{
	u32 usual = apic->read(APIC_TASKPRI);

	preempt_disable();
	apic->write(APIC_TASKPRI, APIC_TPRI_MASK);
	inject_begun();
	mask_by_turns(fault);
	apic->write(APIC_TASKPRI, usual);
	preempt_enable();
}

/* Of the PMU in ../vm/qemu/pmu.c. Any other QEMU reads it as zero. */
#define MSR_SPEED 0x4e570000

static int set_speed(const char *text, const struct kernel_param *param)
{
	u64 value;

	return kstrtou64(text, 0, &value) ?: wrmsrq_safe(MSR_SPEED, value);
}

static int get_speed(char *buf, const struct kernel_param *param)
{
	u64 value;

	return sprintf(buf, "%llu\n", rdmsrq_safe(MSR_SPEED, &value) ? 0 : value);
}

static const struct kernel_param_ops speed_ops = { .set = set_speed, .get = get_speed };

module_param_cb(speed, &speed_ops, NULL, 0600);
MODULE_PARM_DESC(speed, "Of the emulated cycle counters: MHz, and from bit 32 a mask of CPUs");

static void stop_counters(void)
{
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL) {
		wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, 0);
		for (int i = 0; i < 4; i++)
			wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0 + i, 0);
	} else {
		for (int i = 0; i < AMD64_NUM_COUNTERS_CORE; i++)
			wrmsrq(MSR_F15H_PERF_CTL + 2 * i, 0);
	}
}

static void mask_overflows(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI | APIC_LVT_MASKED);
}

static DEFINE_PER_CPU(atomic_t, nmi_posted);

static int inject_claim_nmi(unsigned int type, struct pt_regs *regs)
{
	return atomic_xchg(this_cpu_ptr(&nmi_posted), 0) ? NMI_HANDLED : NMI_DONE;
}

/* A second sender of NMIs, to CPU ARG, as simple as most are. */
static void inject_nmis(const struct fault *fault)
{
	atomic_t *posted = per_cpu_ptr(&nmi_posted, fault->arg);

	register_nmi_handler(NMI_LOCAL, inject_claim_nmi, 0, KBUILD_MODNAME);
	inject_begun();
	while (!fault_is_over(fault) || atomic_read(posted)) {
		local_irq_disable();
		if (!fault_is_over(fault) && !atomic_xchg(posted, 1)) {
			/* The wider this window, the more often another's NMI takes the flag. */
			burn();
			apic->send_IPI(fault->arg, NMI_VECTOR);
		}
		local_irq_enable();
		usleep_range(100, 300);
	}
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

static unsigned int unknown;
module_param(unknown, uint, 0400);
MODULE_PARM_DESC(unknown, "How many unknown NMIs have been taken");

static int inject_take_unknown(unsigned int type, struct pt_regs *regs)
{
	unknown++;
	return NMI_HANDLED;
}

/* For good, since the kernel's own message is rate-limited. */
static int take_unknown(const char *text, const struct kernel_param *param)
{
	__module_get(THIS_MODULE);
	return register_nmi_handler(NMI_UNKNOWN, inject_take_unknown, 0, KBUILD_MODNAME);
}

module_param_call(take_unknown, take_unknown, NULL, NULL, 0200);
MODULE_PARM_DESC(take_unknown, "Count unknown NMIs from now on, and keep them from the kernel");

#define OUTSIDE_NMIS	40
#define OUTSIDE_MS	37

/*
 * Gives its own CPU NMIs that are nobody's, at times that no host has a say in. Interrupts are
 * off throughout if ARG is 1.
 */
static void inject_outside_nmis(const struct fault *fault)
{
	unsigned long flags;

	if (fault->arg)
		local_irq_disable();
	inject_begun();
	for (int sent = 0; sent < OUTSIDE_NMIS; sent++) {
		struct fault pause = fault_within(fault, OUTSIDE_MS);

		burn_until_over(&pause);
		local_irq_save(flags);
		apic->send_IPI(smp_processor_id(), NMI_VECTOR);
		local_irq_restore(flags);
	}
	if (fault->arg)
		local_irq_enable();
}

static int inject_echo(unsigned int type, struct pt_regs *regs)
{
	static bool echoed;

	if (smp_processor_id())
		return NMI_DONE;
	echoed = !echoed;
	if (echoed)
		apic->send_IPI(0, NMI_VECTOR);
	return NMI_DONE;
}

/* CPU 0 gets a second NMI after each, as from some virtual PMUs. */
static void inject_echoes(const struct fault *fault)
{
	register_nmi_handler(NMI_LOCAL, inject_echo, 0, KBUILD_MODNAME);
	inject_begun();
	while (!fault_is_over(fault))
		msleep(20);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

static atomic_t flags_posted;
static int flags_cpu;

static int inject_claim_flags(unsigned int type, struct pt_regs *regs)
{
	return smp_processor_id() == flags_cpu ? atomic_xchg(&flags_posted, 0) : NMI_DONE;
}

/* ARG senders post their flags, and are held up until somebody else's NMI has taken them all. */
static void inject_strays(const struct fault *fault)
{
	flags_cpu = raw_smp_processor_id();
	register_nmi_handler(NMI_LOCAL, inject_claim_flags, 0, KBUILD_MODNAME);
	inject_begun();
	atomic_set(&flags_posted, fault->arg);
	while (atomic_read(&flags_posted) && !fault_is_over(fault))
		cond_resched();
	for (unsigned int sent = 0; sent < fault->arg; sent++) {
		local_irq_disable();
		apic->send_IPI(smp_processor_id(), NMI_VECTOR);
		local_irq_enable();
		udelay(SLICE_US);
	}
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
#else
/* The virtual timer, which is the third. */
static void mask_timer(bool masked)
{
	struct device_node *timer = of_find_compatible_node(NULL, NULL, "arm,armv8-timer");
	int irq = irq_of_parse_and_map(timer, 2);

	of_node_put(timer);
	preempt_disable();
	if (masked)
		disable_percpu_irq(irq);
	else
		enable_percpu_irq(irq, IRQ_TYPE_NONE);
	preempt_enable();
}

static void stop_counters(void)
{
	write_sysreg(~0U, pmcntenclr_el0);
}

static void mask_overflows(void)
{
	write_sysreg(~0U, pmintenclr_el1);
}

/* In QEMU's GICv3: registers for each CPU's own interrupts, and two of their bits. */
#define SET_ENABLE(cpu)		((cpu) * 0x20000 + 0x10100)
#define CLEAR_ENABLE(cpu)	((cpu) * 0x20000 + 0x10180)
#define CLEAR_PENDING(cpu)	((cpu) * 0x20000 + 0x10280)
#define IRQ_WORK_IPI		BIT(5)
#define PMU_PPI			BIT(23)

static void __iomem *map_redistributors(void)
{
	struct device_node *gic = of_find_compatible_node(NULL, NULL, "arm,gic-v3");
	void __iomem *redistributors = of_iomap(gic, 1);

	of_node_put(gic);
	return redistributors;
}

/* The GIC holds back all of this CPU's own interrupts except the PMU's. */
static noinline void inject_held_back(const struct fault *fault)
{
	void __iomem *redistributors = map_redistributors();
	unsigned int cpu;
	u32 usual;

	if (!redistributors)
		return;
	cpu = get_cpu();
	usual = readl(redistributors + SET_ENABLE(cpu));
	writel(usual & ~PMU_PPI, redistributors + CLEAR_ENABLE(cpu));
	inject_begun();
	mask_by_turns(fault);
	writel(usual, redistributors + SET_ENABLE(cpu));
	put_cpu();
	iounmap(redistributors);
}

static void __iomem *unheard_redistributors;
static unsigned int unheard_cpu;
static u32 unheard_usual;

/* It returns at once, and this CPU takes no interrupt until "release": as if it were not run. */
static void inject_unheard(const struct fault *fault)
{
	void __iomem *redistributors = unheard_redistributors ? NULL : map_redistributors();

	if (!redistributors)
		return;
	unheard_cpu = get_cpu();
	unheard_usual = readl(redistributors + SET_ENABLE(unheard_cpu));
	unheard_redistributors = redistributors;
	writel(unheard_usual, redistributors + CLEAR_ENABLE(unheard_cpu));
	put_cpu();
}

void inject_hear_again(void)
{
	void __iomem *redistributors = xchg(&unheard_redistributors, NULL);

	if (!redistributors)
		return;
	writel(unheard_usual, redistributors + SET_ENABLE(unheard_cpu));
	iounmap(redistributors);
}

/* A masked section after which the interrupt for its irq_works is lost, as in a sleep. */
static noinline void inject_lost_ipi(const struct fault *fault)
{
	void __iomem *redistributors = map_redistributors();

	if (!redistributors)
		return;
	local_irq_disable();
	inject_begun();
	burn_until_over(fault);
	writel(IRQ_WORK_IPI, redistributors + CLEAR_PENDING(smp_processor_id()));
	local_irq_enable();
	iounmap(redistributors);
}

/* The counters run for a fifth of the time. Interrupts are off if ARG is 1. */
static noinline void inject_slow_pmu(const struct fault *fault)
{
	u64 counters = read_sysreg(pmcntenset_el0);

	if (fault->arg)
		local_irq_disable();
	inject_begun();
	while (!fault_is_over(fault)) {
		write_sysreg(counters, pmcntenclr_el0);
		udelay(4 * SLICE_US);
		write_sysreg(counters, pmcntenset_el0);
		udelay(SLICE_US);
	}
	if (fault->arg)
		local_irq_enable();
}
#endif

/* Stops the cycle counter behind perf's back, or if ARG is 1 only its interrupt. */
static void inject_dead_pmu(const struct fault *fault)
{
	inject_begun();
	while (!fault_is_over(fault)) {
		if (fault->arg)
			mask_overflows();
		else
			stop_counters();
		msleep(20);
	}
}

/* Pinned counters run on, but perf thinks their periods over, as after an overflow in a reading. */
static void inject_spent_period(const struct fault *fault)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
	struct perf_event *own, *event;

	/* It leads to the CPU's other events. */
	own = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	if (IS_ERR(own))
		return;
	inject_begun();
	while (!fault_is_over(fault)) {
		rcu_read_lock();
		list_for_each_entry_rcu(event, &own->ctx->event_list, event_entry) {
			if (event->attr.pinned && is_sampling_event(event))
				local64_set(&event->hw.period_left, 0);
		}
		rcu_read_unlock();
		msleep(20);
	}
	perf_event_release_kernel(own);
}

/*
 * The CPU goes on working, but its timer interrupt does not come. It spends the first ARG
 * milliseconds with interrupts off, and touches the watchdog.
 */
static noinline void inject_dead_timer(const struct fault *fault)
{
	struct fault touching = fault_within(fault, fault->arg);

	mask_timer(true);
	inject_begun();
	local_irq_disable();
	while (fault->arg && !fault_is_over(&touching))
		touch_nmi_watchdog();
	local_irq_enable();
	while (!fault_is_over(fault)) {
		burn();
		cond_resched();
	}
	mask_timer(false);
}

static DECLARE_COMPLETION(woken);

/* It sleeps with its timer dead, so that no pulse finds the CPU idle. Once woken it is a hog. */
static noinline void inject_late_riser(const struct fault *fault)
{
	mask_timer(true);
	inject_begun();
	if (!wait_for_completion_interruptible(&woken)) {
		preempt_disable();
		inject_begun();
		burn_until_over(fault);
		preempt_enable();
	}
	mask_timer(false);
}

static void inject_wake(const struct fault *fault)
{
	complete(&woken);
}

const struct bug hardware_bugs[] = {
	{ "dead_pmu", inject_dead_pmu },
	{ "spent_period", inject_spent_period },
	{ "dead_timer", inject_dead_timer },
	{ "late_riser", inject_late_riser },
	{ "wake", inject_wake },
	{ "held_back", inject_held_back },
#ifdef CONFIG_X86
	{ "nmis", inject_nmis },
	{ "outside_nmis", inject_outside_nmis },
	{ "echoes", inject_echoes },
	{ "strays", inject_strays },
#else
	{ "unheard", inject_unheard },
	{ "lost_ipi", inject_lost_ipi },
	{ "slow_pmu", inject_slow_pmu },
#endif
	{}
};
