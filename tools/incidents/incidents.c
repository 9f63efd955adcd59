// SPDX-License-Identifier: GPL-2.0
/* Parses the module's incident log into struct incident. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "incidents.h"
#include "lib/alloc.h"
#include "lib/fields.h"
#include "lib/message.h"
#include "lib/signature.h"

#define INCIDENTS_PATH "/proc/nmiwatch/incidents"

static const char *field(char *const *fields, const char *key)
{
	const char *value = fields_find(fields, key);

	if (!value)
		die(INCIDENTS_PATH " has no '%s'; the module is older than this command", key);
	return value;
}

static uint64_t number(char *const *fields, const char *key)
{
	return strtoull(field(fields, key), NULL, 10);
}

static struct incident parse_incident(char *const *fields)
{
	const char *fraction = strchr(field(fields, "time"), '.');
	struct incident incident = {
		.id = number(fields, "id"),
		.cpu = number(fields, "cpu"),
		.pid = number(fields, "pid"),
		.time_us = number(fields, "time") * 1000000 +
			   (fraction ? strtoull(fraction + 1, NULL, 10) : 0),
		.length_us = number(fields, "length_us"),
		.uncertainty_us = number(fields, "uncertainty_us"),
		.samples = number(fields, "samples"),
		.ended = number(fields, "ended"),
		.excused = number(fields, "excused"),
		.kind = field(fields, "kind"),
		.comm = field(fields, "comm"),
		.symptom = field(fields, "symptom"),
		.function = fields_find(fields, "function"),
		.function_module = fields_find(fields, "function_module"),
		.culprit = fields_find(fields, "culprit"),
		.culprit_module = fields_find(fields, "culprit_module"),
	};

	incident.signature = signature(incident.symptom, incident.function, incident.culprit);
	return incident;
}

static void parse_line(struct incidents *all, char *line)
{
	struct incident *last = all->count ? &all->list[all->count - 1] : NULL;
	char *fields[MAX_FIELDS];

	if (*line == ' ' && last && last->nr_stacks) {
		struct incident_stack *stack = &last->stacks[last->nr_stacks - 1];

		stack->lines = grow(stack->lines, stack->depth, sizeof(*stack->lines));
		stack->lines[stack->depth++] = line + 1;
		return;
	}
	fields_split(line, fields);
	if (!strcmp(line, "dropped")) {
		all->dropped_lockups = number(fields, "lockups");
		all->dropped_stalls = number(fields, "stalls");
	} else if (!strcmp(line, "incident")) {
		all->list = grow(all->list, all->count, sizeof(*all->list));
		all->list[all->count++] = parse_incident(fields);
	} else if (!strcmp(line, "stack") && last) {
		last->stacks = grow(last->stacks, last->nr_stacks, sizeof(*last->stacks));
		last->stacks[last->nr_stacks++] = (struct incident_stack) {
			.samples = number(fields, "samples"),
		};
	} else if (!strcmp(line, "counter") && last) {
		last->counters = grow(last->counters, last->nr_counters, sizeof(*last->counters));
		last->counters[last->nr_counters++] = (struct incident_counter) {
			.name = field(fields, "name"),
			.counted = fields_find(fields, "count"),
			.span_us = number(fields, "span_us"),
			.count = strtoull(fields_find(fields, "count") ?: "0", NULL, 10),
		};
	}
}

static int compare_times(const void *left, const void *right)
{
	const struct incident *a = left, *b = right;

	return (a->time_us > b->time_us) - (a->time_us < b->time_us);
}

bool incidents_read(struct incidents *incidents)
{
	FILE *file = fopen(INCIDENTS_PATH, "re");
	size_t size = 0;
	bool whole;

	*incidents = (struct incidents) {};
	if (!file && errno == EACCES)
		die("cannot read " INCIDENTS_PATH ": it has kernel stacks, so it takes root");
	whole = file && getdelim(&incidents->text, &size, '\0', file) > 0 && !ferror(file);
	/* A file that goes away while it is open gives EIO. */
	if (!whole && errno != ENOENT && errno != EIO)
		die("cannot read " INCIDENTS_PATH ": %m");
	if (file)
		fclose(file);
	if (!whole) {
		free(incidents->text);
		incidents->text = NULL;
		return false;
	}

	for (char *rest = incidents->text; rest;)
		parse_line(incidents, strsep(&rest, "\n"));
	if (incidents->count)
		qsort(incidents->list, incidents->count, sizeof(*incidents->list), compare_times);
	return true;
}

void incidents_free(struct incidents *incidents)
{
	for (size_t i = 0; i < incidents->count; i++) {
		struct incident *incident = &incidents->list[i];

		for (size_t j = 0; j < incident->nr_stacks; j++)
			free(incident->stacks[j].lines);
		free(incident->stacks);
		free(incident->counters);
		free(incident->signature);
	}
	free(incidents->list);
	free(incidents->text);
}
