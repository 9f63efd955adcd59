/* SPDX-License-Identifier: GPL-2.0 */
/* What print_tainted() and print_modules() say, neither of which is exported. */
#ifndef NW_TAINT_H
#define NW_TAINT_H

#include <linux/types.h>

void nw_taint_setup(void);

/* Any context. */
void nw_format_taint(char *buf, size_t size);
void nw_format_modules(char *buf, size_t size);

#endif
