// SPDX-License-Identifier: GPL-2.0
/* Logging that never waits for the console. */
#include "log.h"

void nw_printk(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	/* What printk_deferred() does, which is not exported. */
	vprintk_emit(0, LOGLEVEL_SCHED, NULL, fmt, args);
	va_end(args);
}
