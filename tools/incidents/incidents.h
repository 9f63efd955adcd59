/* SPDX-License-Identifier: GPL-2.0 */
/* Reads /proc/nmiwatch/incidents. */
#ifndef INCIDENTS_INCIDENTS_H
#define INCIDENTS_INCIDENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * struct incident_stack - some of an incident's samples
 * @samples: how many
 * @depth: how many @lines
 * @lines: innermost first: "NAME+OFFSET/SIZE [MODULE]", an address, "</IRQ>" or "(cut short)"
 */
struct incident_stack {
	uint64_t samples;
	size_t depth;
	const char **lines;
};

/* @count is zero unless it was @counted for all of @span_us. */
struct incident_counter {
	const char *name;
	bool counted;
	uint64_t span_us, count;
};

/* The fields are the file's. Its strings are printable ASCII; the last four may be NULL. */
struct incident {
	uint64_t id, cpu, pid;
	uint64_t time_us, length_us, uncertainty_us, samples;
	bool ended, excused;
	char *signature;
	size_t nr_stacks;
	struct incident_stack *stacks;
	size_t nr_counters;
	struct incident_counter *counters;
	const char *kind, *comm, *symptom;
	const char *function, *function_module, *culprit, *culprit_module;
};

/* @list is oldest first, and its strings point into @text. */
struct incidents {
	uint64_t dropped_lockups, dropped_stalls;
	size_t count;
	struct incident *list;
	char *text;
};

/* Returns false if the module is not loaded. */
bool incidents_read(struct incidents *incidents);
void incidents_free(struct incidents *incidents);

#endif
