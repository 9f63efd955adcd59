/* SPDX-License-Identifier: GPL-2.0 */
/* The knobs that the operator has set on the kernel's command line, in modprobe.d or sysctl.d. */
#ifndef TAKEOVER_EXPLICIT_H
#define TAKEOVER_EXPLICIT_H

#include <stdbool.h>

/**
 * struct explicit_setting - one knob's value in one place
 * @knob: its name
 * @value: as it is written there
 * @origin: the place, as in "in /etc/sysctl.conf"
 * @is_sysctl: if not, modprobe passes it on
 */
struct explicit_setting {
	char *knob, *value, *origin;
	bool is_sysctl;
};

/* The setting of @knob that applies last, or NULL. It lasts until explicit_reread(). */
const struct explicit_setting *explicit_find(const char *knob);

/* A setting is gone once two readings in a row lack it: one may catch an editor saving a file. */
void explicit_reread(void);

/* Writes it to its knob. Says why, and returns false, if the module refuses. */
bool explicit_apply(const struct explicit_setting *setting);

/* Loads the module in shadow mode, unless the operator has set that, and applies sysctl.d. */
void load_in_shadow(void);

/* For a module that was not there when the system applied it. */
void apply_sysctl_d(void);

#endif
