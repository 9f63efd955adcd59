// SPDX-License-Identifier: GPL-2.0
/* Tells boots apart: by their ids, and where there are none, by the clock. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "boot.h"
#include "lib/clock.h"
#include "lib/line.h"

void boot_set_id(struct boot *boot, const char *text)
{
	size_t len = 0;

	for (; len < BOOT_ID_LEN && (*text == '-' || isxdigit((unsigned char)*text)); text++) {
		if (*text != '-')
			boot->id[len++] = *text;
	}
	boot->id[len == BOOT_ID_LEN ? len : 0] = '\0';
}

struct boot boot_running(void)
{
	char *id = line_try_read("/proc/sys/kernel/random", "boot_id");
	struct boot boot = { .end = (double)clock_ns(CLOCK_REALTIME) / NSEC_PER_SEC };

	boot.start = boot.end - (double)clock_ns(CLOCK_BOOTTIME) / NSEC_PER_SEC;
	boot_set_id(&boot, id ?: "");
	free(id);
	return boot;
}

enum boot_order boot_compare(const struct boot *boot, const struct boot *other)
{
	bool by_id = *boot->id && *other->id;

	if (!other->source)
		return BOOT_LATER;
	if (by_id && !strcmp(boot->id, other->id))
		return BOOT_SAME;
	if (boot->start >= other->end - SLACK_S && boot->start > other->start + SLACK_S)
		return BOOT_LATER;
	return by_id || boot->end < other->start + SLACK_S / 2.0 ? BOOT_OLDER : BOOT_SAME;
}
