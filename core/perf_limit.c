// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps our NMIs from lowering kernel.perf_event_max_sample_rate.
 *
 * perf times every interrupt of the PMU. If they take 2.5 us on average, it lowers that
 * limit for all its users and for good, lest they sample too fast. In a VM the PMU's
 * driver alone takes longer. But our pulses keep to a rate of their own, and back off by
 * themselves, so a kprobe leaves them out of the average.
 */
#include <linux/kprobes.h>

#include "arch.h"
#include "cpu.h"

/*
 * The driver also times NMIs in which it finds nothing to do, if only because we have a
 * counter: those of an overflow that it has already dealt with, and other senders'. They
 * cannot be told from another event's, so two are let off after each of ours. An event that
 * is fast enough to do harm still has nearly all of its own timed.
 */
#define EXEMPT_PER_PULSE	3

/* Only this CPU's NMIs touch it. */
static DEFINE_PER_CPU(unsigned int, exempt);

void nw_perf_limit_exempt(void)
{
	this_cpu_write(exempt, EXEMPT_PER_PULSE);
}

#ifdef CONFIG_KPROBES
static notrace void do_nothing(u64 ns)
{
}

NOKPROBE_SYMBOL(do_nothing);

/* The probe is on the first instruction, so another function can take the call. */
static int before_timing(struct kprobe *probe, struct pt_regs *regs)
{
	/* On x86 the PMU's driver sees a buddy's NMIs too, and times them. */
	if (nw_arch_nmi_is_posted())
		nw_perf_limit_exempt();
	if (!this_cpu_read(exempt))
		return 0;
	this_cpu_dec(exempt);
	instruction_pointer_set(regs, (unsigned long)do_nothing);
	return 1;
}

NOKPROBE_SYMBOL(before_timing);

/* Without one, a worker would patch text later, beside whatever is stuck. */
static void after_timing(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

NOKPROBE_SYMBOL(after_timing);

static struct kprobe probe = {
	.symbol_name = "perf_sample_event_took",
	.pre_handler = before_timing,
	.post_handler = after_timing,
};

static bool registered;

/* Without the probe a machine is still better off watched, so this cannot fail. */
void nw_perf_limit_setup(void)
{
	int err = register_kprobe(&probe);

	if (err)
		pr_warn("cannot probe %s(): %pe. Our NMIs may lower kernel.perf_event_max_sample_rate\n",
			probe.symbol_name, ERR_PTR(err));
	registered = !err;
}

void nw_perf_limit_shutdown(void)
{
	if (registered)
		unregister_kprobe(&probe);
}
#else
void nw_perf_limit_setup(void)
{
}

void nw_perf_limit_shutdown(void)
{
}
#endif
