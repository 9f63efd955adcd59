// SPDX-License-Identifier: GPL-2.0
/* A list of events, against the unit tests' PMUs and symbols. Nothing is opened. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "perf/event.h"
#include "perf/parse.h"

const bool fuzz_may_die = true;

void fuzz(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct events events = {};

	events_add(&events, text);
	require(events.count, "a list that is taken has an event");
	for (size_t i = 0; i < events.count; i++) {
		const char *name = events.list[i].name;

		require(*name && strstr(text, name) && is_plain(name, strlen(name), ""),
			"an event's name is plain, and as it was given");
	}
	events_free(&events);
	free(text);
}
