// SPDX-License-Identifier: GPL-2.0
/* Chooses a period or a rate for an event, within what the kernel allows. */
#include "lib/clock.h"
#include "lib/message.h"
#include "period.h"
#include "rate_limit.h"

/* perf's timer goes no faster, whatever it is asked. */
#define MIN_CLOCK_NS 10000

static unsigned int allowed_rate(const struct event *event, unsigned int hz)
{
	unsigned long limit = rate_limit_read();

	if (!limit || hz <= limit)
		return hz;
	note("sampling %s at %lu Hz, which is kernel.perf_event_max_sample_rate. Raise that for %u.",
	     event->name, limit, hz);
	return limit;
}

struct perf_event_attr period_choose(const struct event *event, unsigned int hz)
{
	struct perf_event_attr attr = event->attr;

	if (attr.sample_period) {
		if (event_is_clock(&attr) && attr.sample_period < MIN_CLOCK_NS)
			die("event '%s': its period is in nanoseconds, and must be at least %d",
			    event->name, MIN_CLOCK_NS);
	} else if (event_is_clock(&attr)) {
		attr.sample_period = NSEC_PER_SEC / allowed_rate(event, hz);
	} else if (event_is_hook(&attr)) {
		attr.sample_period = 1;
	} else {
		attr.freq = 1;
		attr.sample_freq = allowed_rate(event, hz);
	}
	return attr;
}
