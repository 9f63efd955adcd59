// SPDX-License-Identifier: GPL-2.0
/* x86: keeps perf from timing our NMIs, by a hook on the function that takes the time. */
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/perf_event.h>

#include "arch/nmi.h"
#include "compat/perf_limit.h"

#define TIMING_FUNCTION		"perf_sample_event_took"

DEFINE_PER_CPU(unsigned int, nw_exempt_nmis);

static notrace void do_nothing(u64 ns)
{
}

NOKPROBE_SYMBOL(do_nothing);

/* The hook is on the first instruction, so do_nothing() can take the call. */
static __always_inline bool is_exempt(void)
{
	/* The PMU's driver sees a buddy's NMIs too, and times them. */
	if (this_cpu_read(nw_exempt_nmis) < NW_EXEMPT_PER_PULSE && nw_arch_nmi_is_posted())
		nw_perf_limit_exempt();
	if (!this_cpu_read(nw_exempt_nmis))
		return false;
	this_cpu_dec(nw_exempt_nmis);
	return true;
}

#if defined(CONFIG_KPROBES_ON_FTRACE) && !defined(NW_NO_FAIR_SERVER)
/*
 * An NMI can interrupt a kprobe, such as ours in a serial console's waiting loop,
 * and then no second kprobe is called. A callback of ftrace is. But removing one takes a worker
 * on every CPU, so it is only used where no real-time task can keep that from running.
 */
static notrace void before_timing(unsigned long ip, unsigned long parent_ip,
				  struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	if (is_exempt())
		ftrace_regs_set_instruction_pointer(regs, (unsigned long)do_nothing);
}

static struct ftrace_ops callback = {
	.func = before_timing,
	.flags = FTRACE_OPS_FL_IPMODIFY,
};

static unsigned long site;

static int hook(void)
{
	/* Only for the address: to filter by name, ftrace looks up every function that it has. */
	struct kprobe finder = { .symbol_name = TIMING_FUNCTION, .flags = KPROBE_FLAG_DISABLED };
	int err = register_kprobe(&finder);

	if (err)
		return err;
	site = (unsigned long)finder.addr;
	unregister_kprobe(&finder);

	err = ftrace_set_filter_ip(&callback, site, 0, 0);
	if (err)
		return err;
	err = register_ftrace_function(&callback);
	if (err)
		ftrace_set_filter_ip(&callback, site, 1, 0);
	return err;
}

static void unhook(void)
{
	unregister_ftrace_function(&callback);
	ftrace_set_filter_ip(&callback, site, 1, 0);
}
#else
static int before_timing(struct kprobe *probe, struct pt_regs *regs)
{
	if (!is_exempt())
		return 0;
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
	.symbol_name = TIMING_FUNCTION,
	.pre_handler = before_timing,
	.post_handler = after_timing,
};

static int hook(void)
{
	return register_kprobe(&probe);
}

static void unhook(void)
{
	unregister_kprobe(&probe);
}
#endif

static bool hooked;

static bool may_have_pmu(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	if (!IS_ERR(event))
		perf_event_release_kernel(event);
	return event != ERR_PTR(-ENOENT);
}

void nw_perf_limit_setup(void)
{
	int err;

	if (!may_have_pmu())
		return;
	err = hook();
	if (err)
		pr_warn("cannot probe %s(): %pe. Our NMIs may lower kernel.perf_event_max_sample_rate\n",
			TIMING_FUNCTION, ERR_PTR(err));
	hooked = !err;
}

void nw_perf_limit_shutdown(void)
{
	if (hooked)
		unhook();
}
