// SPDX-License-Identifier: GPL-2.0
/* Finds the boots and shutdowns that init has noted. */
#include <paths.h>
#include <string.h>
#include <utmpx.h>

#include "wtmp.h"

struct boot wtmp_last_boot(double before, const struct boot *running)
{
	const struct utmpx *entry;
	struct boot last = {};
	bool is_past = false;

	utmpxname(_PATH_WTMP);
	while ((entry = getutxent())) {
		double time = entry->ut_tv.tv_sec;

		/* A soft reboot leaves one more of these, with no new kernel. */
		if (entry->ut_type == BOOT_TIME)
			is_past = time >= before - SLACK_S && time <= running->end;
		if (is_past)
			continue;
		if (entry->ut_type == BOOT_TIME)
			last = (struct boot) { .source = "wtmp", .start = time, .confirmed = true };
		if (time > last.end)
			last.end = time;
		if (entry->ut_type == RUN_LVL &&
		    !strncmp(entry->ut_user, "shutdown", sizeof(entry->ut_user)))
			last.clean = true;
	}
	endutxent();
	/* An init that has not noted this boot may not have noted the last one either. */
	return is_past && last.source ? last : (struct boot) {};
}
