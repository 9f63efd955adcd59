// SPDX-License-Identifier: GPL-2.0
/*
 * A driver whose initcalls lock up, for a kernel that has nmiwatch built in. It is no
 * part of the module. Each lockup lasts until the kernel's log has its report.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/delay.h>
#include <linux/kmsg_dump.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "health.h"
#include "rate.h"

static bool before_pmu, after_pmu;
module_param(before_pmu, bool, 0);
module_param(after_pmu, bool, 0);

static struct kmsg_dump_iter cursor __initdata;

static bool __init was_reported(void)
{
	char line[128];
	size_t len;

	while (kmsg_dump_get_line(&cursor, false, line, sizeof(line), &len)) {
		if (strnstr(line, "stuck for", len))
			return true;
	}
	return false;
}

static noinline void __init initcall_spin(void)
{
	pr_info("locking up\n");
	local_irq_disable();
	do {
		for (int i = 0; i < 10000000; i++)
			barrier();
	} while (!was_reported());
	local_irq_enable();
}

/* A CPU that is stuck cannot change its source. */
static void __init await_source(enum nw_source source)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		while (nw_source(cpu) != source || !nw_deadline_ns(cpu))
			msleep(20);
	}
}

/* drivers/misc is linked ahead of drivers/perf. */
static int __init initcall_before_pmu(void)
{
	if (before_pmu) {
		await_source(NW_SOURCE_TIMER);
		initcall_spin();
	}
	return 0;
}
device_initcall(initcall_before_pmu);

static int __init initcall_after_pmu(void)
{
	if (after_pmu) {
		await_source(NW_SOURCE_CYCLES);
		initcall_spin();
	}
	return 0;
}
late_initcall(initcall_after_pmu);
