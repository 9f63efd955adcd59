// SPDX-License-Identifier: GPL-2.0
/*
 * Lays out a flame graph's boxes.
 *
 * A finished profile is sorted so that the stacks of any one box are neighbours.
 */
#include <stdlib.h>
#include <string.h>

#include "flame.h"
#include "lib/alloc.h"

/* A box that has been found, with its stacks. */
struct span {
	struct box box;
	struct stack *const *first, *const *end;
};

struct spans {
	struct span *items;
	size_t count;
};

static const struct function *function_at(const struct stack *stack, size_t level)
{
	return level >= 2 && level - 2 < stack->depth ? stack->frames[stack->depth + 1 - level] :
							NULL;
}

static bool share_box(const struct stack *a, const struct stack *b, size_t level)
{
	if (level < 2)
		return !level || !strcmp(a->comm, b->comm);
	return function_at(a, level) == function_at(b, level);
}

/* The box at @level that begins with the stack @first. */
static struct span span_from(struct stack *const *first, struct stack *const *end, size_t level)
{
	struct span span = {
		.box.level = level,
		.box.comm = level ? (*first)->comm : NULL,
		.box.function = function_at(*first, level),
		.first = first,
	};

	for (span.end = first; span.end < end && share_box(*first, *span.end, level); span.end++) {
		span.box.count += (*span.end)->count;
		span.box.masked += (*span.end)->masked ? (*span.end)->count : 0;
	}
	return span;
}

static void push(struct spans *spans, const struct span *span)
{
	spans->items = grow(spans->items, spans->count, sizeof(*span));
	spans->items[spans->count++] = *span;
}

static bool is_mostly_masked(const struct box *box)
{
	return box->masked > box->count / 2;
}

/*
 * Masked time is painted from a box's left edge, so the callees that have it go
 * on the left too. Otherwise they stay in the order of their names.
 */
static void push_callees(struct spans *todo, const struct span *caller, uint64_t least)
{
	size_t level = caller->box.level + 1, low = todo->count;
	uint64_t start = caller->box.start;
	struct span span;

	for (int masked = 1; masked >= 0; masked--) {
		for (struct stack *const *at = caller->first; at < caller->end; at = span.end) {
			span = span_from(at, caller->end, level);
			if ((level >= 2 && !span.box.function) ||
			    is_mostly_masked(&span.box) != masked)
				continue;
			span.box.start = start;
			start += span.box.count;
			if (span.box.count >= least)
				push(todo, &span);
		}
	}
	/* They are taken from the end. */
	for (size_t high = todo->count; low + 1 < high; low++) {
		span = todo->items[low];
		todo->items[low] = todo->items[--high];
		todo->items[high] = span;
	}
}

/* Returns false if flame->least lets in too many boxes. */
static bool fill(struct flame *flame, const struct profile *profile)
{
	struct span span = span_from(profile->stacks, profile->stacks + profile->nr_stacks, 0);
	struct spans todo = {};

	flame->nr_boxes = 0;
	flame->levels = 0;
	push(&todo, &span);
	while (todo.count && flame->nr_boxes < FLAME_MAX_BOXES) {
		span = todo.items[--todo.count];
		flame->boxes[flame->nr_boxes++] = span.box;
		if (flame->levels <= span.box.level)
			flame->levels = span.box.level + 1;
		push_callees(&todo, &span, flame->least);
	}
	free(todo.items);
	return !todo.count;
}

struct flame flame_lay_out(const struct profile *profile)
{
	struct flame flame = { .boxes = xcalloc(FLAME_MAX_BOXES, sizeof(struct box)), .least = 1 };

	while (profile->samples && !fill(&flame, profile))
		flame.least *= 2;
	return flame;
}
