// SPDX-License-Identifier: GPL-2.0
/*
 * Code that says "this is fine", by touch_nmi_watchdog() or by our own calls.
 *
 * The kernel's flag for a touch is not exported, so a kprobe counts the calls.
 */
#include <linux/kprobes.h>
#include <linux/nmi.h>
#include <linux/nmiwatch.h>

#include "watchdog/watchdog.h"

/* Each CPU writes its own. A buddy reads them. */
static DEFINE_PER_CPU(unsigned int, touches);
static DEFINE_PER_CPU(unsigned int, open_sections);

void nmiwatch_excuse_begin(void)
{
	preempt_disable();
	this_cpu_inc(open_sections);
}
EXPORT_SYMBOL_GPL(nmiwatch_excuse_begin);

void nmiwatch_excuse_end(void)
{
	this_cpu_inc(touches);
	this_cpu_dec(open_sections);
	preempt_enable();
}
EXPORT_SYMBOL_GPL(nmiwatch_excuse_end);

/* Whether @cpu has been excused since the last call with this @cursor. */
bool nw_was_excused(unsigned int cpu, unsigned int *cursor)
{
	unsigned int last = *cursor;

	*cursor = READ_ONCE(per_cpu(touches, cpu));
	return *cursor != last || READ_ONCE(per_cpu(open_sections, cpu));
}

#if defined(CONFIG_KPROBES) && defined(CONFIG_LOCKUP_DETECTOR)
static void count_touch(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
	/* An NMI that prints a backtrace, as for an RCU stall, speaks for itself alone. */
	if (!nw_probe_is_in_nmi())
		this_cpu_inc(touches);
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

/* Without the probe a machine is still better off watched, so this cannot fail. */
void nw_excuses_setup(void)
{
	int err = register_kprobe(&probe);

	if (err)
		pr_warn("cannot probe touch_nmi_watchdog(): %pe\n", ERR_PTR(err));
	WRITE_ONCE(registered, !err);
}

void nw_excuses_shutdown(void)
{
	if (registered)
		unregister_kprobe(&probe);
	WRITE_ONCE(registered, false);
}
#else
bool nw_sees_touches(void)
{
	return false;
}

void nw_excuses_setup(void)
{
}

void nw_excuses_shutdown(void)
{
}
#endif
