// SPDX-License-Identifier: GPL-2.0
/* Reads /proc/nmiwatch/recorder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kmod.h"
#include "lib/alloc.h"
#include "lib/cmdline.h"
#include "lib/fields.h"
#include "lib/line.h"
#include "lib/text.h"
#include "recorder.h"

#define REASON "reason "

void recorder_state_read(struct recorder_state *state)
{
	FILE *file = fopen("/proc/nmiwatch/recorder", "re");
	char *line = NULL, *fields[MAX_FIELDS];
	size_t size;

	*state = (struct recorder_state) {};
	while (file && getline(&line, &size, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (!strncmp(line, REASON, strlen(REASON)) && !state->refusal)
			state->refusal = xstrdup(line + strlen(REASON));
		fields_split(line, fields);
		if (strcmp(line, "recorder") != 0)
			continue;
		state->on = !strcmp(fields_find(fields, "state") ?: "", "on");
		state->bytes = strtoull(fields_find(fields, "bytes") ?: "", NULL, 10);
		state->sequence = strtoull(fields_find(fields, "sequence") ?: "", NULL, 10);
	}
	free(line);
	if (file)
		fclose(file);
}

/* Frees @line, which may be NULL. */
static bool has_parameter(char *line, const char *wanted, const char *ending)
{
	char *rest = line, *name, *value;
	bool found = false;

	while (rest && next_parameter(&rest, &name, &value))
		found |= !strcmp(name, wanted) && *value && ends_with(value, ending);
	free(line);
	return found;
}

bool recorder_is_asked_for(void)
{
	return has_parameter(line_try_read("/proc", "cmdline"), "reserve_mem", ":nmiwatch") ||
	       has_parameter(module_options("nmiwatch"), "recorder", "");
}
