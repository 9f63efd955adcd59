// SPDX-License-Identifier: GPL-2.0
/* Turns the names of events into the numbers that the counters knob takes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "advice.h"
#include "counters.h"
#include "lib/alloc.h"
#include "lib/message.h"
#include "lib/text.h"
#include "perf/event.h"
#include "perf/open.h"
#include "perf/parse.h"
#include "status.h"

#define KNOB_PATH "/proc/sys/nmiwatch/counters"

static int open_knob(int flags)
{
	int fd = open(KNOB_PATH, flags | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT) {
		need_watchdog();
		die("the module is not loaded. %s", load_advice());
	}
	if (fd < 0)
		die("cannot open " KNOB_PATH ": %m%s", errno == EACCES ? ". It takes root." : "");
	return fd;
}

/* The module reads the level from the end of the name. */
static char *knob_word(const struct event *event, const struct nmiwatch_counter *counter)
{
	const char *level = !counter->flags ? "" :
			    counter->flags & NMIWATCH_COUNTER_NO_USER ? ":k" : ":u";
	char *name = xasprintf("%s%s", event->name, ends_with(event->name, level) ? "" : level);
	char *word;

	if (strlen(name) >= NMIWATCH_COUNTER_NAME_LEN)
		die("event '%s': a report has room for a name of %d characters", event->name,
		    NMIWATCH_COUNTER_NAME_LEN - 1);
	for (char *at = name; (at = strpbrk(at, ",@"));)
		*at = '+';
	word = xasprintf("%s@%u:%#llx", name, counter->type, counter->config);
	free(name);
	return word;
}

void counters_knob_set(const char *text)
{
	struct nmiwatch_counter counters[NMIWATCH_MAX_COUNTERS];
	int fd = open_knob(O_WRONLY);
	struct events events = {};
	char *value = xstrdup(" ");

	if (*text) {
		events_add(&events, text);
		events_as_counters(&events, counters);
	}
	for (size_t i = 0; i < events.count; i++) {
		char *word = knob_word(&events.list[i], &counters[i]), *before = value;

		value = xasprintf("%s%s%s", before, i ? "," : "", word);
		free(before);
		free(word);
	}
	if (write(fd, value, strlen(value)) < 0)
		die("the module refuses '%s', perhaps because sessions use its 4 counters; dmesg says why",
		    text);
	close(fd);
	free(value);
	events_free(&events);
}

void counters_knob_print(void)
{
	int fd = open_knob(O_RDONLY);
	char value[512];
	ssize_t len = read(fd, value, sizeof(value));

	if (len < 0)
		die("cannot read " KNOB_PATH ": %m");
	fwrite(value, 1, len, stdout);
	close(fd);
}
