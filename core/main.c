// SPDX-License-Identifier: GPL-2.0
/*
 * nmiwatch: an NMI hard-lockup detector and a sampler, driven by one pulse.
 *
 *	source -> pulse -+-> detect -> incident -> snapshot -> analysis -> report
 *			 +-> history
 *			 +-> sampler -> ring
 *
 * A pulse is one look at one CPU. The watchdog and the sampler each demand a rate, and every
 * CPU runs one source at the higher of the two. Documentation/design.rst is the map.
 */
#include <linux/crash_dump.h>
#include <linux/module.h>

#include "arch/unwind.h"
#include "counters.h"
#include "history.h"
#include "hotplug.h"
#include "kick.h"
#include "knob.h"
#include "memory.h"
#include "parts.h"
#include "sources/source.h"
#include "stack.h"
#include "status.h"
#include "version.h"

static int __init nmiwatch_init(void)
{
	int err;

	/* It has little memory and one job, which a panic of ours would ruin. */
	if (is_kdump_kernel()) {
		pr_info("not starting in a kdump kernel\n");
		return -ENODEV;
	}
	nw_stack_setup();
	nw_arch_unwind_setup();
	err = nw_history_setup() ?: nw_counters_setup() ?: nw_sources_setup() ?:
	      nw_watchdog_setup();
	if (err)
		goto err_memory;
	err = nw_hotplug_setup();
	if (err)
		goto err_watchdog;
	err = nw_status_setup();
	if (err)
		goto err_hotplug;
	err = nw_watchdog_publish() ?: nw_knobs_publish();
	if (err)
		goto err_status;
	/* Last, because an open device cannot be taken back. */
	err = nw_sampler_setup();
	if (err)
		goto err_knobs;

	nw_watchdog_enable();
	nw_settle();
	nw_counters_settle();
	return 0;

err_knobs:
	nw_knobs_shutdown();
err_status:
	nw_status_shutdown();
err_hotplug:
	nw_hotplug_shutdown();
err_watchdog:
	nw_watchdog_shutdown();
err_memory:
	nw_free_all();
	return err;
}

static void __exit nmiwatch_exit(void)
{
	nw_watchdog_disable();
	nw_sampler_shutdown();
	nw_knobs_shutdown();
	nw_status_shutdown();
	nw_hotplug_shutdown();
	nw_watchdog_shutdown();
	nw_free_all();
}

/* As soon as the clock no longer depends on the tick, which is before most drivers. */
fs_initcall_sync(nmiwatch_init);
module_exit(nmiwatch_exit);

MODULE_DESCRIPTION("NMI hard-lockup detector and sampler");
MODULE_LICENSE("GPL");
MODULE_VERSION(NMIWATCH_VERSION);
