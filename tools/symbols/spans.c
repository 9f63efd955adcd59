// SPDX-License-Identifier: GPL-2.0
/* A search tree of named address ranges that do not overlap. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "budget.h"
#include "lib/alloc.h"
#include "lib/lookup.h"
#include "spans.h"

/* What the allocator and a tree's node add to each span. */
#define OVERHEAD_BYTES 48

/* No two in the tree overlap, so this is an order among them. */
static int compare_spans(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

static size_t size_with(const char *name)
{
	return sizeof(struct span) + strlen(name) + 1;
}

static void free_span(void *item)
{
	struct span *span = item;

	budget_return(size_with(span->name) + OVERHEAD_BYTES);
	free(span);
}

static struct span *overlapping(const struct spans *spans, uint64_t start, uint64_t bytes)
{
	struct span key = { .start = start, .end = start + bytes };
	struct span **found = key.end > start ? tfind(&key, &spans->tree, compare_spans) : NULL;

	return found ? *found : NULL;
}

void spans_remove(struct spans *spans, uint64_t start, uint64_t bytes)
{
	struct span *span;

	while ((span = overlapping(spans, start, bytes))) {
		tdelete(span, &spans->tree, compare_spans);
		free_span(span);
	}
}

void spans_add(struct spans *spans, uint64_t start, uint64_t bytes, const char *name,
	       void *owner)
{
	struct span *span;

	spans_remove(spans, start, bytes);
	if (start + bytes <= start || !budget_take(size_with(name) + OVERHEAD_BYTES))
		return;
	span = xcalloc(1, size_with(name));
	*span = (struct span) { start, start + bytes, next_serial(), owner };
	memcpy(span->name, name, strlen(name) + 1);
	tree_add(span, &spans->tree, compare_spans);
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
	return overlapping(spans, address, 1);
}

void spans_free(struct spans *spans)
{
	tdestroy(spans->tree, free_span);
	spans->tree = NULL;
}
