/* SPDX-License-Identifier: GPL-2.0 */
/* Logging that never waits for the console, which a stuck CPU may be holding. */
#ifndef NW_LOG_H
#define NW_LOG_H

#include <linux/printk.h>
#include <linux/ratelimit.h>

/* As printk(), but leaves the console to an irq_work. Any context. */
__printf(1, 2) void nw_printk(const char *fmt, ...);

/* For what is in the log by now. Any context but NMI. */
void nw_wake_console_threads(void);

#define nw_log(level, fmt, ...) nw_printk(level pr_fmt(fmt) "\n", ##__VA_ARGS__)

/* Context: Any but NMI. */
#define nw_log_ratelimited(...)							\
	do {									\
		static struct ratelimit_state limit =				\
			RATELIMIT_STATE_INIT_FLAGS(limit, DEFAULT_RATELIMIT_INTERVAL, \
						   DEFAULT_RATELIMIT_BURST,	\
						   RATELIMIT_MSG_ON_RELEASE);	\
										\
		if (__ratelimit(&limit))					\
			nw_log(__VA_ARGS__);					\
	} while (0)

#endif
