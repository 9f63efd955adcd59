/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A boot, as one source knows it. Sources can be of any age, so each must be shown to be of the
 * last boot before it is believed.
 */
#ifndef LAST_BOOT_H
#define LAST_BOOT_H

#include <stdbool.h>

#define BOOT_ID_LEN 32

/**
 * struct boot - its times are seconds since 1970
 * @source: who knows of it; NULL if nobody does
 * @id: the kernel's, without dashes; or empty
 * @start: when its uptime was zero
 * @end: its last sign of life
 * @uptime: at that time, by a clock that stands still in a suspend as the log's does; or zero
 * @clean: the source has seen it shut down
 * @confirmed: the source has the running boot too, and so would have any in between
 */
struct boot {
	const char *source;
	char id[BOOT_ID_LEN + 1];
	double start, end, uptime;
	bool clean, confirmed;
};

/* A kernel sets its clock from one that counts whole seconds. */
#define SLACK_S 2

enum boot_order { BOOT_OLDER, BOOT_SAME, BOOT_LATER };

/* Leaves the id empty unless @text is one. */
void boot_set_id(struct boot *boot, const char *text);

struct boot boot_running(void);

/* What @boot is to @other. Any is later than one that nobody knows of. */
enum boot_order boot_compare(const struct boot *boot, const struct boot *other);

static inline bool boot_is(const struct boot *boot, const struct boot *other)
{
	return boot->source && other->source && boot_compare(boot, other) == BOOT_SAME;
}

#endif
