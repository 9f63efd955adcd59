// SPDX-License-Identifier: GPL-2.0
/* A kprobe that counts and dates the calls of touch_nmi_watchdog(). */
#include <linux/kprobes.h>
#include <linux/nmi.h>

#include "arch/inspect.h"
#include "clock.h"
#include "compat/touch.h"

DEFINE_PER_CPU(unsigned int, nw_touch_counts);
DEFINE_PER_CPU(u64, nw_touch_times);

static void count_touch(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
	/* An NMI that prints a backtrace, as for an RCU stall, speaks for itself alone. */
	if (nw_probe_is_in_nmi())
		return;
	this_cpu_write(nw_touch_times, nw_now());
	this_cpu_inc(nw_touch_counts);
}

NOKPROBE_SYMBOL(count_touch);

static struct kprobe probe = {
#ifdef CONFIG_HARDLOCKUP_DETECTOR
	.addr = (kprobe_opcode_t *)arch_touch_nmi_watchdog,
#else
	.addr = (kprobe_opcode_t *)touch_softlockup_watchdog,
#endif
	/* With only a pre_handler, a worker would patch text later, beside whatever is stuck. */
	.post_handler = count_touch,
};

static bool registered;

/* LTO can inline the call, and debugfs can disarm every kprobe and tell nobody. */
bool nw_sees_touches(void)
{
	return !IS_ENABLED(CONFIG_LTO) && READ_ONCE(registered) &&
	       READ_ONCE(*probe.addr) != probe.opcode;
}

#ifdef CONFIG_X86_64
unsigned long nw_touch_probed_at(unsigned long address)
{
	unsigned long copy = (unsigned long)READ_ONCE(probe.ainsn.insn);

	return copy && address - copy < MAX_INSN_SIZE ? (unsigned long)probe.addr : 0;
}
#endif

void nw_touch_setup(void)
{
	int err = register_kprobe(&probe);

	if (err)
		pr_warn("cannot probe touch_nmi_watchdog(): %pe\n", ERR_PTR(err));
	WRITE_ONCE(registered, !err);
}

void nw_touch_shutdown(void)
{
	if (registered)
		unregister_kprobe(&probe);
	WRITE_ONCE(registered, false);
}
