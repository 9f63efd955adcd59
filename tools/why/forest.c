// SPDX-License-Identifier: GPL-2.0
/*
 * Each task or CPU waits for one other at most. So chains that meet form a tree, but for one
 * cycle at its top, which is opened at the culprit. The module follows one chain after another
 * while tasks go on running, so two chains may disagree: a task's own record then counts.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "forest.h"
#include "lib/alloc.h"
#include "lib/lookup.h"

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

bool is_stuck(const struct incident *record)
{
	return strcmp(record->kind, "task") != 0;
}

static int compare_names(const void *left, const void *right)
{
	const struct incident_step *a = left, *b = right;

	if (a->cpu >= 0 || b->cpu >= 0)
		return compare(a->cpu, b->cpu);
	return compare(a->pid, b->pid);
}

/* An owner that has exited may have no name, and is then nobody else's. */
static struct waiter *find_or_add(struct forest *forest, void **index,
				  const struct incident_step *step)
{
	bool named = step->cpu >= 0 || step->pid >= 0;
	struct waiter **known = named ? tfind(step, index, compare_names) : NULL, *waiter;

	if (known)
		return *known;
	waiter = &forest->all[forest->count++];
	waiter->step = *step;
	if (named)
		tree_add(&waiter->step, index, compare_names);
	return waiter;
}

static void add_own(struct forest *forest, void **index, const struct incident *record,
		    const struct incident_task *task)
{
	struct incident_step step = {
		.cpu = record->cpu,
		.pid = (int64_t)task->pid,
		.comm = task->comm,
		.function = record->function,
		.function_module = record->function_module,
		.waits_for = record->nr_steps ? record->steps->waits_for : NULL,
	};
	struct waiter *waiter = find_or_add(forest, index, &step);

	waiter->record = record;
	waiter->length_us = task->length_us;
}

static void add_record(struct forest *forest, void **index, const struct incident *record)
{
	struct incident_task first = { record->pid, record->length_us, record->comm };

	add_own(forest, index, record, &first);
	for (size_t i = 0; i < record->nr_also; i++)
		add_own(forest, index, record, &record->also[i]);
}

static void link_to(struct waiter *waiter, struct waiter *parent, bool indirect)
{
	if (waiter->parent && (indirect || !waiter->indirect))
		return;
	waiter->parent = parent;
	waiter->indirect = indirect;
}

/* Links the steps that have no record. Returns whom the first waits for, if anybody. */
static struct waiter *add_chain(struct forest *forest, void **index, const struct incident *record)
{
	size_t count = record->nr_steps;
	struct waiter **steps = xcalloc(count + 1, sizeof(void *)), *second;

	for (size_t i = 0; i < count; i++)
		steps[i] = find_or_add(forest, index, &record->steps[i]);
	if (record->cycle >= 0 && (size_t)record->cycle < count)
		steps[count] = steps[record->cycle];
	for (size_t i = 1; i < count; i++) {
		if (!steps[i]->record && steps[i + 1])
			link_to(steps[i], steps[i + 1], record->cut && i + 2 == count);
	}
	second = count ? steps[1] : NULL;
	free(steps);
	return second;
}

static void add_all(struct forest *forest, const struct incidents *answer)
{
	struct waiter **awaited = xcalloc(answer->count, sizeof(void *));
	size_t room = 0, with_record;
	void *index = NULL;

	for (size_t i = 0; i < answer->count; i++)
		room += 1 + answer->list[i].nr_also + answer->list[i].nr_steps;
	*forest = (struct forest) { .all = xcalloc(room, sizeof(*forest->all)) };
	for (size_t i = 0; i < answer->count; i++)
		add_record(forest, &index, &answer->list[i]);
	with_record = forest->count;
	for (size_t i = 0; i < answer->count; i++)
		awaited[i] = add_chain(forest, &index, &answer->list[i]);
	for (struct waiter *at = forest->all; at < forest->all + with_record; at++)
		link_to(at, awaited[at->record - answer->list],
			at->record->cut && at->record->nr_steps == 2);
	while (index)
		tdelete(*(void **)index, &index, compare_names);
	free(awaited);
}

bool is_culprit(const struct waiter *waiter, const struct incident *record)
{
	if (waiter->step.cpu >= 0)
		return waiter->step.cpu == record->culprit_cpu;
	return waiter->step.pid == record->culprit_pid;
}

static void open_cycle(struct waiter *member, const struct incident *record)
{
	struct waiter *root = member;

	for (; member && !member->in_cycle; member = member->parent) {
		member->in_cycle = true;
		if (record && is_culprit(member, record))
			root = member;
	}
	root->closes = root->parent;
	root->parent = NULL;
}

static void find_root(struct waiter *start)
{
	struct waiter *at = start, *root;

	for (; at->parent && !at->visitor; at = at->parent)
		at->visitor = start;
	if (at->visitor == start)
		open_cycle(at, start->record);
	for (at = start; !at->root && at->parent;)
		at = at->parent;
	root = at->root ?: at;
	for (at = start; at && !at->root; at = at->parent)
		at->root = root;
}

/* The surest verdict. One that ends at the root says more than the root's own. */
static unsigned int rank_of(const struct waiter *waiter, const struct incident *record)
{
	unsigned int sure = incident_has_cause(record) + !strcmp(record->confidence, "proven");

	return sure * 4 + is_culprit(waiter, record) * 2 + (record != waiter->record);
}

static void offer_verdict(struct waiter *root, const struct incident *record)
{
	if (!root->verdict || rank_of(root, record) > rank_of(root, root->verdict))
		root->verdict = record;
}

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ?: "", b ?: "");
}

/* Zero for tasks that one line can stand for. Roots must have one stack too. */
static int compare_looks(const struct waiter *a, const struct waiter *b)
{
	if (!a->parent)
		return compare((uintptr_t)a->record, (uintptr_t)b->record);
	return compare_texts(a->step.function, b->step.function) ?:
	       compare_texts(a->step.function_module, b->step.function_module) ?:
	       compare_texts(a->step.waits_for, b->step.waits_for) ?:
	       compare_texts(a->record->confidence, b->record->confidence) ?:
	       compare(a->indirect, b->indirect);
}

static bool can_fold(const struct waiter *waiter)
{
	return waiter->size == 1 && waiter->record && waiter->step.cpu < 0 && !waiter->in_cycle;
}

static int compare_for_folding(const void *left, const void *right)
{
	const struct waiter *a = *(struct waiter *const *)left, *b = *(struct waiter *const *)right;

	return compare((uintptr_t)a->parent, (uintptr_t)b->parent) ?: compare_looks(a, b) ?:
	       compare_names(&a->step, &b->step);
}

/* What is folded into another is left with the size zero. */
static void fold(struct forest *forest, struct waiter **list)
{
	struct waiter *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < forest->count; i++) {
		if (can_fold(&forest->all[i]))
			list[count++] = &forest->all[i];
	}
	qsort(list, count, sizeof(void *), compare_for_folding);
	for (size_t i = 0; i < count; i++) {
		if (!first || first->parent != list[i]->parent || compare_looks(first, list[i])) {
			first = list[i];
			continue;
		}
		list[i - 1]->alike = list[i];
		list[i]->size = 0;
		first->size++;
	}
}

/* The reverse of the order in which they are shown. */
static int compare_for_showing(const void *left, const void *right)
{
	const struct waiter *a = *(struct waiter *const *)left, *b = *(struct waiter *const *)right;

	return compare(a->size, b->size) ?: compare_names(&b->step, &a->step);
}

void forest_build(struct forest *forest, const struct incidents *answer)
{
	struct waiter **list;

	add_all(forest, answer);
	list = xcalloc(forest->count, sizeof(void *));
	for (struct waiter *at = forest->all; at < forest->all + forest->count; at++) {
		find_root(at);
		if (at->record)
			offer_verdict(at->root, at->record);
		for (struct waiter *above = at; above; above = above->parent)
			above->size++;
	}
	fold(forest, list);

	for (size_t i = 0; i < forest->count; i++)
		list[i] = &forest->all[i];
	qsort(list, forest->count, sizeof(void *), compare_for_showing);
	for (size_t i = 0; i < forest->count; i++) {
		struct waiter *at = list[i];
		struct waiter **first = at->parent ? &at->parent->children : &forest->roots;

		/* Without a verdict, it was on a chain that a task's own record has overruled. */
		if (!at->size || !at->root->verdict)
			continue;
		at->sibling = *first;
		*first = at;
	}
	free(list);
}

void forest_free(struct forest *forest)
{
	free(forest->all);
}
