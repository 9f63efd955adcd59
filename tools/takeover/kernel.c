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
	settings->raw_event = words.raw_event;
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

static void add_word(struct kernel_setting *list, const char *word)
{
	char *before = list->value;

	list->value = xasprintf("%s%s%s", before, *before ? "," : "", word);
	free(before);
}

static bool module_takes(const char *word)
{
	static const char *const words[] = {
		"tasks", "mem", "timers", "locks", "ftrace", "blocked_tasks"
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcmp(word, words[i]))
			return true;
	}
	return false;
}

static void read_sys_info(struct kernel_settings *settings, const char *name)
{
	char *line = line_read(SYSCTL_PATH, name + strlen("kernel.")), *rest = line, *word;

	if (!line)
		return;
	set(&settings->sys_info, "", name);
	set(&settings->unknown_sys_info, "", name);
	while ((word = strsep(&rest, ",")) && *word) {
		if (!strcmp(word, "all_bt"))
			set(&settings->backtrace, "1", name);
		else if (module_takes(word))
			add_word(&settings->sys_info, word);
		else
			add_word(&settings->unknown_sys_info, word);
	}
	free(line);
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
	read_sys_info(settings, "kernel.hardlockup_sys_info");
	/* The kernel falls back on this, also from all_bt alone. */
	if (settings->sys_info.value && !*settings->sys_info.value &&
	    !*settings->unknown_sys_info.value)
		read_sys_info(settings, "kernel.kernel_sys_info");
}

void kernel_settings_free(struct kernel_settings *settings)
{
	free(settings->on.value);
	free(settings->thresh.value);
	free(settings->cpumask.value);
	free(settings->panic.value);
	free(settings->backtrace.value);
	free(settings->sys_info.value);
	free(settings->unknown_sys_info.value);
}

static bool is_on(const char *name)
{
	char *value = line_read(SYSCTL_PATH, name);
	bool on = value && !strcmp(value, "1");

	free(value);
	return on;
}

bool kernel_detector_is_on(void)
{
	return is_on("nmi_watchdog");
}

bool kernel_detector_is_held_off(void)
{
	return !is_on("watchdog");
}

void kernel_detector_switch(bool on)
{
	if (!line_write(SYSCTL_PATH, "nmi_watchdog", on ? "1" : "0"))
		die("cannot set kernel.nmi_watchdog to %d: %m", on);
}
