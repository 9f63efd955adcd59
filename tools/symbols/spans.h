/* SPDX-License-Identifier: GPL-2.0 */
/* Names for code that comes and goes. A new name ousts every one that it overlaps. */
#ifndef SYMBOLS_SPANS_H
#define SYMBOLS_SPANS_H

#include <stdint.h>

/**
 * struct span - a function
 * @start: its first address
 * @end: the first after it
 * @serial: tells it from every other span
 * @owner: for the caller's use
 * @name: raw text
 */
struct span {
	uint64_t start, end, serial;
	void *owner;
	char name[];
};

/* An empty one is all zeros. */
struct spans {
	void *tree;
};

/* Does no more than oust if the budget is spent, and nothing if the span is empty or wraps. */
void spans_add(struct spans *spans, uint64_t start, uint64_t bytes, const char *name,
	       void *owner);
void spans_remove(struct spans *spans, uint64_t start, uint64_t bytes);
const struct span *spans_find(const struct spans *spans, uint64_t address);
void spans_free(struct spans *spans);

#endif
