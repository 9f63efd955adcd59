/* SPDX-License-Identifier: GPL-2.0 */
/* Reads /proc/nmiwatch/incidents, and parses /proc/nmiwatch/why, which has its format. */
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
	const char *comm, *function, *function_module, *waits_for, *evidence;
};

/* Another task that waits for the same thing as the incident's, with the same stack. */
struct incident_task {
	uint64_t pid, length_us;
	const char *comm;
};

/* The word that is waited for, if @address is not NULL. What is not known is as above. */
struct incident_lock {
	const char *address, *symbol, *cache;
	int64_t offset;
};

/*
 * The fields are the file's, and its strings are printable ASCII. Those from @function on may be
 * unknown: negative, NULL or empty. @verdict is one line that changes when the verdict does.
 * @cpu is negative for a task that is on none. If the chain is @cut, steps are missing before its
 * last. @cycle is the index of the step that the last waits for, or negative. Only the flight
 * recorder gives @cause, which is the verdict in the words of a report.
 */
struct incident {
	uint64_t id, pid;
	int64_t cpu;
	uint64_t time_us, length_us, uncertainty_us, samples;
	bool ended, excused;
	char *signature, *verdict;
	size_t nr_stacks;
	struct incident_stack *stacks;
	size_t nr_counters;
	struct incident_counter *counters;
	const char *kind, *comm, *symptom, *confidence;
	const char *function, *function_module, *culprit, *culprit_module, *evidence, *cause;
	int64_t culprit_cpu, culprit_pid;
	struct incident_stack culprit_stack;
	size_t nr_suspects, nr_steps;
	char **suspects;
	struct incident_step *steps;
	bool cut;
	int64_t cycle;
	struct incident_lock lock;
	size_t nr_also;
	struct incident_task *also;
};

/* @list is oldest first, and its strings point into @text. */
struct incidents {
	uint64_t dropped_lockups, dropped_stalls, dropped_nosched, skipped_tasks;
	size_t count;
	struct incident *list;
	char *text;
};

/* Whether the verdict blames anybody. Otherwise its suspects are only what is left open. */
bool incident_has_cause(const struct incident *incident);

/* Whether it blames its own CPU and task. */
bool is_own_culprit(const struct incident *incident);

/* Returns false if the module is not loaded. */
bool incidents_read(struct incidents *incidents);

/* Takes over @text, which is what the file holds. */
void incidents_parse(struct incidents *incidents, char *text);
void incidents_free(struct incidents *incidents);

#endif
