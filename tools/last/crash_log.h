/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel's log that was saved as it crashed. */
#ifndef LAST_CRASH_LOG_H
#define LAST_CRASH_LOG_H

#include "boot.h"

/**
 * struct crash_log - all zero if there is none
 * @source: as the account names it
 * @path: of its file, or of one of them; or NULL
 * @text: its end, at least; NULL if it is only known that there was a panic
 * @time: when it was saved, in seconds since 1970: no earlier than it was written
 * @uptime: the latest in it, or zero
 * @is_prompt: @time is that of the crash itself
 * @is_panic: that is known by where it was found
 */
struct crash_log {
	const char *source;
	char *path, *text;
	double time, uptime;
	bool is_prompt, is_panic;
};

/* Adds the end of that file to @log's text. Says why, and returns false, if it cannot. */
bool crash_log_read(struct crash_log *log, const char *path);

/* The latest time that a line of @text is stamped with, or zero. */
double latest_uptime(const char *text);

/* What @log's boot is to @boot, the latest that is known of before @running. */
enum boot_order crash_log_compare(const struct crash_log *log, const struct boot *boot,
				  const struct boot *running);

void crash_log_free(struct crash_log *log);

#endif
