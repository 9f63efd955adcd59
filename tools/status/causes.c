// SPDX-License-Identifier: GPL-2.0
/* Parses the module's counts of incidents and verdicts. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "causes.h"
#include "lib/alloc.h"
#include "lib/fields.h"
#include "lib/message.h"

#define CAUSES_PATH "/proc/nmiwatch/causes"

static char *copy_field(char *const *fields, const char *key)
{
	const char *value = fields_find(fields, key);

	return value ? xstrdup(value) : NULL;
}

static void add_count(struct cause_counts *counts, char *const *fields)
{
	const char *count = fields_find(fields, "count");

	if (!count || !fields_find(fields, "kind"))
		return;
	counts->list = grow(counts->list, counts->count, sizeof(*counts->list));
	counts->list[counts->count++] = (struct cause_count) {
		.kind = copy_field(fields, "kind"),
		.confidence = copy_field(fields, "confidence"),
		.culprit = copy_field(fields, "culprit"),
		.count = strtoull(count, NULL, 10),
	};
}

void causes_parse(struct causes *causes, FILE *file)
{
	char *line = NULL, *fields[MAX_FIELDS];
	size_t size;

	while (getline(&line, &size, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		fields_split(line, fields);
		if (!strcmp(line, "incidents"))
			add_count(&causes->incidents, fields);
		else if (!strcmp(line, "verdicts"))
			add_count(&causes->verdicts, fields);
		else if (!strcmp(line, "nosched"))
			causes->nosched_us = strtoull(fields_find(fields, "total_us") ?: "", NULL,
						      10);
	}
	free(line);
}

void causes_read(struct causes *causes)
{
	FILE *file = fopen(CAUSES_PATH, "re");

	if (!file && errno == ENOENT)
		return;
	if (!file)
		die("cannot read " CAUSES_PATH ": %m");
	causes_parse(causes, file);
	fclose(file);
}

static void free_counts(struct cause_counts *counts)
{
	for (size_t i = 0; i < counts->count; i++) {
		free(counts->list[i].kind);
		free(counts->list[i].confidence);
		free(counts->list[i].culprit);
	}
	free(counts->list);
}

void causes_free(struct causes *causes)
{
	free_counts(&causes->incidents);
	free_counts(&causes->verdicts);
}
