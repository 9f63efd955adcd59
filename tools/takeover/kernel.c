// SPDX-License-Identifier: GPL-2.0
/* Reads the boot parameters and sysctls of the kernel's detector, and turns it on or off. */
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "lib/alloc.h"
#include "lib/cmdline.h"
#include "lib/line.h"
#include "lib/message.h"

#define SYSCTL_PATH	"/proc/sys/kernel"
#define MAX_THRESH	60

static void set(struct kernel_setting *setting, const char *value, const char *origin)
{
	if (!value)
		return;
	free(setting->value);
	*setting = (struct kernel_setting) { xstrdup(value), origin };
}

static void set_number(struct kernel_setting *setting, const char *text, long max,
		       const char *origin)
{
	char *end;
	long number = strtol(text, &end, 0);

	if (end == text || *end || number < 0 || number > max)
		return;
	free(setting->value);
	*setting = (struct kernel_setting) { xasprintf("%ld", number), origin };
}

static void read_cmdline(struct kernel_settings *settings)
{
	char *line = line_read("/proc", "cmdline"), *rest = line, *name, *value;
	struct nmi_words words = {};
	bool none = false;

	while (rest && next_parameter(&rest, &name, &value)) {
		if (!strcmp(name, "nmi_watchdog"))
			read_nmi_words(&words, value);
		else if (!strcmp(name, "nowatchdog"))
			none = true;
		else if (!strcmp(name, "watchdog_thresh"))
			set_number(&settings->thresh, value, MAX_THRESH,
				   "the boot parameter watchdog_thresh=");
		else if (!strcmp(name, "hardlockup_all_cpu_backtrace"))
			set_number(&settings->backtrace, value, 1,
				   "the boot parameter hardlockup_all_cpu_backtrace=");
	}
	set(&settings->on, words.on, "the boot parameter nmi_watchdog=");
	set(&settings->panic, words.panic, "the boot parameter nmi_watchdog=");
	if (none)
		set(&settings->on, "0", "the boot parameter nowatchdog");
	free(line);
}

static void read_sysctl(struct kernel_setting *setting, const char *name)
{
	char *value = line_read(SYSCTL_PATH, name + strlen("kernel."));

	set(setting, value, name);
	free(value);
}

void kernel_settings_read(struct kernel_settings *settings)
{
	*settings = (struct kernel_settings) {};
	read_cmdline(settings);
	/* A kernel that has the sysctl has put the boot parameter there. */
	read_sysctl(&settings->thresh, "kernel.watchdog_thresh");
	read_sysctl(&settings->cpumask, "kernel.watchdog_cpumask");
	read_sysctl(&settings->panic, "kernel.hardlockup_panic");
	read_sysctl(&settings->backtrace, "kernel.hardlockup_all_cpu_backtrace");
}

void kernel_settings_free(struct kernel_settings *settings)
{
	free(settings->on.value);
	free(settings->thresh.value);
	free(settings->cpumask.value);
	free(settings->panic.value);
	free(settings->backtrace.value);
}

bool kernel_detector_is_on(void)
{
	char *value = line_read(SYSCTL_PATH, "nmi_watchdog");
	bool on = value && !strcmp(value, "1");

	free(value);
	return on;
}

void kernel_detector_switch(bool on)
{
	if (!line_write(SYSCTL_PATH, "nmi_watchdog", on ? "1" : "0"))
		die("cannot set kernel.nmi_watchdog to %d: %m", on);
}
