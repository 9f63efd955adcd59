// SPDX-License-Identifier: GPL-2.0
/* Finds what a takeover cannot carry over, and says what to do about each. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/line.h"
#include "lib/message.h"
#include "losses.h"
#include "module/load.h"
#include "module/status.h"

#define COUNT_PATH	"/sys/kernel/hardlockup_count"
#define SCHED_EXT_PATH	"/sys/kernel/sched_ext"

static __printf(2, 3) void lose(FILE *to, const char *fmt, ...)
{
	va_list args;

	fputs("Not carried over: ", to);
	va_start(args, fmt);
	vfprintf(to, fmt, args);
	va_end(args);
	fputc('\n', to);
}

/* The module ejects a scheduler and prints sys_info by SysRq keys. NULL if it can. */
static const char *why_no_keys(void)
{
	char *mask = line_read("/proc/sys/kernel", "sysrq"), *knob = knob_text("hardlockup_sys_info");
	const char *why = NULL;

	if (!mask)
		why = "The kernel has no SysRq.";
	else if (!strcmp(mask, "0"))
		why = "SysRq is off: set kernel.sysrq=512, which enables no key.";
	else if (!knob && module_instance())
		why = "The module is older than this command: load it again.";
	free(knob);
	free(mask);
	return why;
}

/* As NW_SYSRQ_EJECTS_IN_NMI in the module. */
static bool ejects_in_nmi(void)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, "7.3") >= 0;
}

char *describe_losses(const struct kernel_settings *kernel, bool running)
{
	const struct kernel_setting *info = &kernel->sys_info, *unknown = &kernel->unknown_sys_info;
	bool has_sched_ext = !access(SCHED_EXT_PATH, F_OK);
	const char *no_keys = why_no_keys();
	char *text;
	size_t size;
	FILE *to = open_memstream(&text, &size);

	if (!to)
		die("out of memory");
	if (has_sched_ext && no_keys)
		lose(to, "ejecting a BPF scheduler at a lockup. %s", no_keys);
	else if (has_sched_ext && !ejects_in_nmi())
		lose(to, "ejecting a BPF scheduler when no healthy CPU can be spared for it.");
	if (info->value && *info->value)
		lose(to, "%s=%s%s%s", info->origin, info->value,
		     no_keys ? ". " : " when no healthy CPU can be spared to print it. ",
		     no_keys ?: "For a panic, kernel.panic_sys_info does the same.");
	if (unknown->value && *unknown->value)
		lose(to, "%s=%s, which nmiwatch does not know.", unknown->origin, unknown->value);
	if (running && !access(COUNT_PATH, F_OK))
		lose(to, COUNT_PATH ", which stops counting. nmiwatch status counts lockups.");
	if (running && kernel->raw_event)
		lose(to, "the event of nmi_watchdog=rNNN. The module takes nmiwatch.nmi_watchdog=rNNN.");
	if (fclose(to))
		die("out of memory");
	return text;
}
