// SPDX-License-Identifier: GPL-2.0
/*
 * When a PMU's interrupts are slow, as in most VMs, perf lowers its limit on everyone's rate
 * and never raises it again. A recording should not leave the machine like that.
 */
#include <stdio.h>
#include <stdlib.h>

#include "lib/line.h"
#include "lib/message.h"
#include "rate_limit.h"

#define SYSCTLS	"/proc/sys/kernel"
#define LIMIT	"perf_event_max_sample_rate"

unsigned long rate_limit_read(void)
{
	char *line = line_try_read(SYSCTLS, LIMIT);
	unsigned long limit = line ? strtoul(line, NULL, 10) : 0;

	free(line);
	return limit;
}

static bool any_interrupts(const struct events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (!event_is_clock(&events->list[i].attr) && !event_is_hook(&events->list[i].attr))
			return true;
	}
	return false;
}

void rate_limit_restore(const struct events *events, unsigned long before)
{
	unsigned long now = rate_limit_read();
	char text[24];

	if (!any_interrupts(events) || !now || now >= before)
		return;
	snprintf(text, sizeof(text), "%lu", before);
	if (line_write(SYSCTLS, LIMIT, text))
		note("perf lowered kernel." LIMIT " to %lu while recording. It is back at %lu.",
		     now, before);
	else
		note("perf has lowered kernel." LIMIT " to %lu, and it cannot be set back to %lu: %m",
		     now, before);
}
