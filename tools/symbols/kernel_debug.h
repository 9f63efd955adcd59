/* SPDX-License-Identifier: GPL-2.0 */
/* The debug information of the running kernel and its modules. */
#ifndef SYMBOLS_KERNEL_DEBUG_H
#define SYMBOLS_KERNEL_DEBUG_H

#include "debug_info.h"
#include "frame.h"

/* For the kernel proper or a module. NULL if no file with its build id has any. */
struct debug_info *kernel_debug_open(const struct region *region);

/* That file again, or -1. */
int kernel_debug_file(const struct region *region);

#endif
