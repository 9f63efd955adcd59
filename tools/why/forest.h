/* SPDX-License-Identifier: GPL-2.0 */
/* The chains of the module's answer, joined into one tree for each cause. */
#ifndef WHY_FOREST_H
#define WHY_FOREST_H

#include "incidents/incidents.h"

/**
 * struct waiter - a task or a CPU
 * @step: who it is, where, and what it waits for
 * @record: the incident that is about it, or NULL if it is only a step of other chains
 * @length_us: with a @record, how long it has waited
 * @parent: whom it waits for; NULL for a root
 * @indirect: it waits for @parent by way of others, which are not known
 * @children: the first of those that wait for it
 * @sibling: the next child of @parent, or the next root. Larger trees come first.
 * @alike: the next of the childless tasks that are folded into this one, and are not siblings
 * @size: how many it stands for: itself, those @alike, and all below it
 * @closes: for the root of a cycle, whom it waits for, which is in its own tree
 * @in_cycle: it is one of that cycle
 * @verdict: for a root, the incident that says most about the cause
 * @root: of its tree
 * @visitor: for forest.c
 */
struct waiter {
	struct incident_step step;
	const struct incident *record;
	uint64_t length_us;
	struct waiter *parent;
	bool indirect;
	struct waiter *children, *sibling, *alike;
	size_t size;
	struct waiter *closes;
	bool in_cycle;
	const struct incident *verdict;
	struct waiter *root, *visitor;
};

struct forest {
	struct waiter *roots;
	struct waiter *all;
	size_t count;
};

/* False for a task that was asked about, and neither waits for an owner nor is blocked. */
bool is_stuck(const struct incident *record);

/* Whether the verdict of @record is about @waiter. */
bool is_culprit(const struct waiter *waiter, const struct incident *record);

/* @forest points into @answer. */
void forest_build(struct forest *forest, const struct incidents *answer);
void forest_free(struct forest *forest);

#endif
