/* SPDX-License-Identifier: GPL-2.0 */
/* What print_tainted() and print_modules() say, neither of which is exported. */
#ifndef NW_TAINT_H
#define NW_TAINT_H

#include <linux/types.h>

struct module;

void nw_taint_setup(void);

/* Each module that has its place in sysfs, under RCU. */
void nw_each_module(void (*visit)(const struct module *module));

/* Any context. */
void nw_format_taint(char *buf, size_t size);
void nw_format_modules(char *buf, size_t size);

#endif
