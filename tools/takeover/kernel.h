/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own hard-lockup detector, and what it is set to. */
#ifndef TAKEOVER_KERNEL_H
#define TAKEOVER_KERNEL_H

#include <stdbool.h>

/* A value, and the sysctl or boot parameter that gave it. Both are NULL if none did. */
struct kernel_setting {
	char *value;
	const char *origin;
};

/*
 * @on is from the boot parameters alone: the sysctl is also 0 where nobody has asked for that.
 * What a lockup prints is split: all_bt counts as @backtrace, @sys_info has the words that the
 * module takes, and @unknown_sys_info the rest.
 */
struct kernel_settings {
	struct kernel_setting on, thresh, cpumask, panic, backtrace, sys_info, unknown_sys_info;
	bool raw_event;
};

void kernel_settings_read(struct kernel_settings *settings);
void kernel_settings_free(struct kernel_settings *settings);

/*
 * Ask no more often than need be. Asked while kernel.watchdog is 0, kernels up to 6.12
 * forget that the detector is to come back with it.
 */
bool kernel_detector_is_on(void);

/* This waits for every CPU. */
void kernel_detector_switch(bool on);

/* Just after it was switched on: whether kernel.watchdog holds it off all the same. */
bool kernel_detector_is_held_off(void);

#endif
