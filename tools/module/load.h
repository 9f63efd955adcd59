/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the module. */
#ifndef MODULE_LOAD_H
#define MODULE_LOAD_H

#include <stdbool.h>
#include <stdint.h>

/* What must last as long as the module may, and no longer. */
#define RUN_PATH "/run/nmiwatch"

/* The parameters of a module that is loaded only to profile or to ask. */
#define ALL_OFF "nmi_watchdog=0 hung_thresh_ms=0"

/* A number that differs from one load to the next, or 0 if it is not loaded. */
uint64_t module_instance(void);

/* @parameter may be NULL. It overrides those of modprobe.d and the kernel's command line. */
void module_load(const char *parameter);

/* With ALL_OFF, and a record that the operator did not wish so. */
void module_load_to_profile(void);
bool module_was_loaded_to_profile(void);

/* Deletes that record: a knob that is off from now on was turned off by the operator. */
void module_is_now_watching(void);

#endif
