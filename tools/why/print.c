// SPDX-License-Identifier: GPL-2.0
/* Prints a tree for each cause, or an incident for each task. Names stay as they were escaped. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "forest.h"
#include "incidents/json.h"
#include "lib/alloc.h"
#include "lib/json_put.h"
#include "lib/message.h"
#include "lib/waits.h"
#include "print.h"

#define NAMED_TASKS	3
#define INDENT		3
/* Lines below this depth are indented no further, and say whom they wait for. */
#define MAX_DEPTH	10

static void print_name(const struct incident_step *step)
{
	if (step->cpu >= 0)
		printf("cpu %" PRId64 "%s", step->cpu, step->pid >= 0 ? ", " : "");
	if (step->pid >= 0)
		printf("pid %" PRId64, step->pid);
	else if (step->cpu < 0)
		fputs("a task that has exited", stdout);
	if (step->comm)
		printf(" (%s)", step->comm);
}

static void print_function(const char *function, const char *module)
{
	fputs(function, stdout);
	if (module)
		printf(" [%s]", module);
}

static void print_verdict(const struct waiter *root)
{
	const struct incident *verdict = root->verdict;

	if (!incident_has_cause(verdict)) {
		fputs("cause not found", stdout);
		for (size_t i = 0; i < verdict->nr_suspects; i++)
			printf("%s%s", i ? ", " : "; suspects: ", verdict->suspects[i]);
	} else {
		fputs("likely cause: ", stdout);
		if (verdict->culprit)
			print_function(verdict->culprit, verdict->culprit_module);
		for (size_t i = 0; !verdict->culprit && i < verdict->nr_suspects; i++)
			printf("%s%s", i ? " or " : "", verdict->suspects[i]);
		if (verdict->culprit_cpu >= 0)
			printf(" on cpu %" PRId64, verdict->culprit_cpu);
		else if (verdict->culprit_pid >= 0)
			printf(" in pid %" PRId64, verdict->culprit_pid);
		if (root->closes)
			printf(", in a %sdeadlock", root->closes == root ? "self-" : "");
	}
	printf("\nevidence: %s", verdict->confidence);
	if (verdict->evidence)
		printf("; %s", verdict->evidence);
	putchar('\n');
}

/* An owner that is not blocked, and is blamed for no code. Where it is now says nothing. */
static bool has_leaked(const struct waiter *waiter)
{
	return waiter->children && waiter->record && !is_stuck(waiter->record) &&
	       !incident_has_cause(waiter->root->verdict);
}

static void print_state(const struct waiter *waiter)
{
	const struct incident *record = waiter->record;
	uint64_t longest_us = 0;

	if (record && !is_stuck(record))
		fputs(", not blocked", stdout);
	else if (record && record->cpu >= 0)
		printf(", in a %s", record->kind);
	if (has_leaked(waiter))
		return;
	if (waiter->step.waits_for)
		printf(", waiting for %s", wait_words(waiter->step.waits_for));
	if (waiter->step.function) {
		fputs(", in ", stdout);
		print_function(waiter->step.function, waiter->step.function_module);
	}
	if (!record || !is_stuck(record))
		return;
	for (const struct waiter *at = waiter; at; at = at->alike)
		longest_us = MAX(longest_us, at->length_us);
	printf(", for %s%.1f s", waiter->alike ? "up to " : "", (double)longest_us / 1e6);
}

static void print_members(const struct waiter *first)
{
	size_t named = 0;

	for (const struct waiter *at = first; at && named < NAMED_TASKS; at = at->alike)
		printf("%s%" PRId64 " (%s)", named++ ? ", " : ": pids ", at->step.pid,
		       at->step.comm);
	if (first->size > named)
		printf(" and %zu more", first->size - named);
}

static int indent_of(unsigned int depth)
{
	return (int)MIN(depth, MAX_DEPTH) * INDENT;
}

static void begin_line(unsigned int depth, bool indirect)
{
	if (depth)
		printf("%*s%s", indent_of(depth), "\\_ ", indirect ? "by way of others: " : "");
}

static const struct incident_stack *stack_of(const struct waiter *waiter)
{
	const struct incident *verdict = waiter->root->verdict;

	if (!waiter->parent && verdict->culprit_stack.depth && is_culprit(waiter, verdict))
		return &verdict->culprit_stack;
	if (has_leaked(waiter))
		return NULL;
	if (waiter->record && waiter->record->nr_stacks && (!waiter->parent || waiter->in_cycle))
		return waiter->record->stacks;
	return NULL;
}

static void print_waiter(const struct waiter *waiter, unsigned int depth)
{
	const struct incident_stack *stack = stack_of(waiter);
	const struct waiter *root = waiter->root;

	begin_line(depth, waiter->indirect);
	if (waiter->alike)
		printf("%zu tasks", waiter->size);
	else
		print_name(&waiter->step);
	print_state(waiter);
	if (depth > MAX_DEPTH) {
		fputs(", behind ", stdout);
		print_name(&waiter->parent->step);
	}
	if (depth && waiter->record &&
	    strcmp(waiter->record->confidence, root->verdict->confidence) != 0)
		printf(", confidence %s", waiter->record->confidence);
	if (waiter->alike)
		print_members(waiter);
	putchar('\n');
	for (size_t i = 0; stack && i < stack->depth; i++)
		printf("%*s%s\n", indent_of(depth) + 2 * INDENT, "", stack->lines[i]);
	if (root->closes == waiter) {
		begin_line(depth + 1, root->indirect);
		print_name(&root->step);
		puts(" again, which closes the cycle");
	}
}

static void print_tree(const struct waiter *root)
{
	const struct waiter *at = root;
	unsigned int depth = 0;

	if (is_stuck(root->verdict))
		print_verdict(root);
	do {
		print_waiter(at, depth);
		if (at->children) {
			at = at->children;
			depth++;
			continue;
		}
		for (; depth && !at->sibling; depth--)
			at = at->parent;
		at = at->sibling;
	} while (depth);
}

static void print_trees(const struct incidents *answer)
{
	struct forest forest;

	forest_build(&forest, answer);
	for (const struct waiter *root = forest.roots; root; root = root->sibling) {
		print_tree(root);
		if (root->sibling)
			putchar('\n');
	}
	if (!answer->count && !answer->skipped_tasks)
		puts("No task is blocked, and no CPU is stuck.");
	forest_free(&forest);
}

/* One at a time, since the objects for thousands of tasks take much memory. */
static void print_element(const struct incident *incident, bool first)
{
	json_object *object = incident_json(incident);

	printf("%s\n%s", first ? "" : ",",
	       json_object_to_json_string_ext(object, JSON_C_TO_STRING_PRETTY |
					      JSON_C_TO_STRING_SPACED |
					      JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(object);
}

static void print_others(const struct incident *record)
{
	struct incident other = *record;

	other.steps = xcalloc(record->nr_steps, sizeof(*other.steps));
	for (size_t i = 0; i < record->nr_steps; i++)
		other.steps[i] = record->steps[i];
	for (size_t i = 0; i < record->nr_also; i++) {
		other.pid = record->also[i].pid;
		other.comm = record->also[i].comm;
		other.length_us = record->also[i].length_us;
		other.steps->pid = (int64_t)other.pid;
		print_element(&other, false);
	}
	free(other.steps);
}

static void print_incidents(const struct incidents *answer)
{
	fputs("{ \"incidents\": [", stdout);
	for (size_t i = 0; i < answer->count; i++) {
		print_element(&answer->list[i], !i);
		print_others(&answer->list[i]);
	}
	printf("\n], \"skipped_tasks\": %" PRIu64 " }\n", answer->skipped_tasks);
}

bool why_print(const struct incidents *answer, bool json)
{
	bool stuck = answer->skipped_tasks;

	if (json)
		print_incidents(answer);
	else
		print_trees(answer);
	if (answer->skipped_tasks)
		note("%" PRIu64 " more tasks were not followed, for lack of memory or room. To see one: nmiwatch why PID",
		     answer->skipped_tasks);
	for (size_t i = 0; i < answer->count; i++)
		stuck |= is_stuck(&answer->list[i]);
	return stuck;
}
