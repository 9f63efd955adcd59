/* SPDX-License-Identifier: GPL-2.0 */
#ifndef UNIT_LINUX_KERNEL_H
#define UNIT_LINUX_KERNEL_H

#include <linux/types.h>
#include <stdarg.h>
#include <stdio.h>

/* The test harness has these too. */
#ifndef __printf
#define __printf(text, first) __attribute__((__format__(__printf__, text, first)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

static inline int vscnprintf(char *buf, size_t size, const char *fmt, va_list args)
{
	size_t len = vsnprintf(buf, size, fmt, args);

	return len < size ? len : size - 1;
}

#endif
