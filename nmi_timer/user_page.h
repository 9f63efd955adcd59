/* SPDX-License-Identifier: GPL-2.0 */
/* What lies behind an address of the current task's. */
#ifndef NW_USER_PAGE_H
#define NW_USER_PAGE_H

#include <linux/types.h>

/*
 * Whether @address is in ordinary memory that is there now. A read of a device's, which may be
 * mapped next to a stack, can change the device. With interrupts off, in a task that has an mm.
 */
bool nw_is_user_ram(unsigned long address);

#endif
