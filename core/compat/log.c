// SPDX-License-Identifier: GPL-2.0
/* Logging that never waits for the console. */
#include <linux/console.h>

#include "log.h"

void nw_printk(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	/* What printk_deferred() does, which is not exported. */
	vprintk_emit(0, LOGLEVEL_SCHED, NULL, fmt, args);
	va_end(args);
}

/* printk wakes them by one irq_work, which a stuck CPU that has printed keeps pending. */
void nw_wake_console_threads(void)
{
#ifndef NW_NO_CONSOLE_THREADS
	int cookie = console_srcu_read_lock();
	struct console *console;

	for_each_console_srcu(console) {
		if (console_srcu_read_flags(console) & CON_NBCON)
			rcuwait_wake_up(&console->rcuwait);
	}
	console_srcu_read_unlock(cookie);
#endif
}
