/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel tells user space of this boot, but does not export. Both may sleep. */
#ifndef NW_BOOT_H
#define NW_BOOT_H

#include <linux/types.h>

/* For the caller to kfree(); NULL if it cannot be had. */
char *nw_command_line(void);

/* The text of kernel.random.boot_id; empty if it cannot be had, as early in a boot. */
void nw_boot_id(char *buf, size_t size);

#endif
