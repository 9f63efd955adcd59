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

/* One step on the way to the culprit. What is not known is negative or NULL. */
struct incident_step {
	int64_t cpu, pid;
	const char *function, *waits_for, *evidence;
};

/* The word that the CPU waits for, if @address is not NULL. What is not known is as above. */
struct incident_lock {
	const char *address, *symbol, *cache;
	int64_t offset;
};

/*
 * The fields are the file's, and its strings are printable ASCII. Those from @function on may be
 * unknown: negative, NULL or empty. @verdict is one line that changes when the verdict does.
 */
struct incident {
	uint64_t id, cpu, pid;
	uint64_t time_us, length_us, uncertainty_us, samples;
	bool ended, excused;
	char *signature, *verdict;
	size_t nr_stacks;
	struct incident_stack *stacks;
	size_t nr_counters;
	struct incident_counter *counters;
	const char *kind, *comm, *symptom, *confidence;
	const char *function, *function_module, *culprit, *culprit_module, *evidence;
	int64_t culprit_cpu, culprit_pid;
	struct incident_stack culprit_stack;
	size_t nr_suspects, nr_steps;
	char **suspects;
	struct incident_step *steps;
	struct incident_lock lock;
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

/* Takes over @text, which is what the file holds. */
void incidents_parse(struct incidents *incidents, char *text);
void incidents_free(struct incidents *incidents);

#endif
