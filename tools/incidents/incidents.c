// SPDX-License-Identifier: GPL-2.0
/* Parses the module's incident log into struct incident. */
#include <errno.h>
#include <inttypes.h>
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
		die("the module's '%s' line has no '%s'; it is older than this command", *fields,
		    key);
	return value;
}

static uint64_t number(char *const *fields, const char *key)
{
	return strtoull(field(fields, key), NULL, 10);
}

static int64_t optional_number(char *const *fields, const char *key)
{
	return strtoll(fields_find(fields, key) ?: "-1", NULL, 10);
}

static void parse_suspects(struct incident *incident, const char *list)
{
	for (size_t len; *list; list += len + strspn(list + len, ",")) {
		len = strcspn(list, ",");
		incident->suspects = grow(incident->suspects, incident->nr_suspects,
					  sizeof(*incident->suspects));
		incident->suspects[incident->nr_suspects++] = xasprintf("%.*s", (int)len, list);
	}
}

bool incident_has_cause(const struct incident *incident)
{
	return strcmp(incident->confidence, "unknown") != 0;
}

/* A holder that sleeps, or has died, may have last run on the very CPU that now waits for it. */
bool is_own_culprit(const struct incident *incident)
{
	return incident->culprit_cpu == incident->cpu &&
	       (incident->culprit_pid < 0 || incident->culprit_pid == (int64_t)incident->pid);
}

static char *signature_of(const struct incident *incident)
{
	if (incident_has_cause(incident) && !incident->culprit && incident->nr_suspects)
		return signature_of_suspects((const char *const *)incident->suspects,
					     incident->nr_suspects);
	return signature(incident->symptom, incident->function, incident->culprit);
}

/* Files of --seen hold this, so it keeps its form. */
static char *verdict_of(const struct incident *incident)
{
	bool by_task = incident->cpu < 0 && incident->culprit_cpu < 0;

	return xasprintf("%s %" PRId64 " %s", incident->confidence,
			 by_task ? incident->culprit_pid : incident->culprit_cpu,
			 incident->signature);
}

static struct incident parse_incident(char *const *fields)
{
	const char *fraction = strchr(field(fields, "time"), '.');
	struct incident incident = {
		.id = number(fields, "id"),
		.cpu = optional_number(fields, "cpu"),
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
		.confidence = fields_find(fields, "confidence"),
		.culprit_cpu = optional_number(fields, "culprit_cpu"),
		.culprit_pid = optional_number(fields, "culprit_pid"),
		.cut = optional_number(fields, "cut") > 0,
		.cycle = optional_number(fields, "cycle"),
		.lock.address = fields_find(fields, "lock"),
		.lock.symbol = fields_find(fields, "lock_in"),
		.lock.cache = fields_find(fields, "lock_cache"),
		.lock.offset = optional_number(fields, "lock_offset"),
	};
	const char *suspects = fields_find(fields, "suspects") ?: "";

	/* An older module does not say. */
	if (!incident.confidence)
		incident.confidence = incident.culprit ? "likely" : "unknown";
	parse_suspects(&incident, suspects);
	incident.signature = signature_of(&incident);
	incident.verdict = verdict_of(&incident);
	return incident;
}

static void add_step(struct incident *incident, char *const *fields)
{
	incident->steps = grow(incident->steps, incident->nr_steps, sizeof(*incident->steps));
	incident->steps[incident->nr_steps++] = (struct incident_step) {
		.cpu = optional_number(fields, "cpu"),
		.pid = optional_number(fields, "pid"),
		.comm = fields_find(fields, "comm"),
		.function = fields_find(fields, "function"),
		.function_module = fields_find(fields, "function_module"),
		.waits_for = fields_find(fields, "waits_for"),
		.evidence = fields_find(fields, "evidence"),
	};
}

static void add_task(struct incident *incident, char *const *fields)
{
	incident->also = grow(incident->also, incident->nr_also, sizeof(*incident->also));
	incident->also[incident->nr_also++] = (struct incident_task) {
		.pid = number(fields, "pid"),
		.length_us = number(fields, "length_us"),
		.comm = field(fields, "comm"),
	};
}

/* @stack is the one whose frames may come now, or NULL. Returns the same for the next line. */
static struct incident_stack *parse_line(struct incidents *all, struct incident_stack *stack,
					 char *line)
{
	struct incident *last = all->count ? &all->list[all->count - 1] : NULL;
	char *fields[MAX_FIELDS];

	if (*line == ' ' && stack) {
		stack->lines = grow(stack->lines, stack->depth, sizeof(*stack->lines));
		stack->lines[stack->depth++] = line + 1;
		return stack;
	}
	if (!strncmp(line, "evidence ", strlen("evidence ")) && last) {
		last->evidence = line + strlen("evidence ");
		return NULL;
	}
	if (!strncmp(line, "cause ", strlen("cause ")) && last) {
		last->cause = line + strlen("cause ");
		return NULL;
	}
	fields_split(line, fields);
	if (!strcmp(line, "dropped")) {
		all->dropped_lockups = number(fields, "lockups");
		all->dropped_stalls = number(fields, "stalls");
	} else if (!strcmp(line, "dropped_nosched")) {
		all->dropped_nosched = number(fields, "count");
	} else if (!strcmp(line, "incident")) {
		all->list = grow(all->list, all->count, sizeof(*all->list));
		all->list[all->count++] = parse_incident(fields);
	} else if (!strcmp(line, "stack") && last) {
		last->stacks = grow(last->stacks, last->nr_stacks, sizeof(*last->stacks));
		last->stacks[last->nr_stacks++] = (struct incident_stack) {
			.samples = number(fields, "samples"),
		};
		return &last->stacks[last->nr_stacks - 1];
	} else if (!strcmp(line, "culprit_stack") && last) {
		return &last->culprit_stack;
	} else if (!strcmp(line, "step") && last) {
		add_step(last, fields);
	} else if (!strcmp(line, "also") && last) {
		add_task(last, fields);
	} else if (!strcmp(line, "skipped")) {
		all->skipped_tasks = number(fields, "tasks");
	} else if (!strcmp(line, "counter") && last) {
		last->counters = grow(last->counters, last->nr_counters, sizeof(*last->counters));
		last->counters[last->nr_counters++] = (struct incident_counter) {
			.name = field(fields, "name"),
			.counted = fields_find(fields, "count"),
			.span_us = number(fields, "span_us"),
			.count = strtoull(fields_find(fields, "count") ?: "0", NULL, 10),
		};
	}
	return NULL;
}

static int compare_times(const void *left, const void *right)
{
	const struct incident *a = left, *b = right;

	return (a->time_us > b->time_us) - (a->time_us < b->time_us);
}

void incidents_parse(struct incidents *incidents, char *text)
{
	struct incident_stack *stack = NULL;

	*incidents = (struct incidents) { .text = text };
	while (text)
		stack = parse_line(incidents, stack, strsep(&text, "\n"));
	if (incidents->count)
		qsort(incidents->list, incidents->count, sizeof(*incidents->list), compare_times);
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
	incidents_parse(incidents, incidents->text);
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
		free(incident->culprit_stack.lines);
		for (size_t j = 0; j < incident->nr_suspects; j++)
			free(incident->suspects[j]);
		free(incident->suspects);
		free(incident->steps);
		free(incident->also);
		free(incident->signature);
		free(incident->verdict);
	}
	free(incidents->list);
	free(incidents->text);
}
