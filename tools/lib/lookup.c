// SPDX-License-Identifier: GPL-2.0
/* What libc's tsearch() and bsearch() lack. */
#include <search.h>

#include "lookup.h"
#include "message.h"

void tree_add(void *item, void **tree, int (*compare)(const void *, const void *))
{
	if (!tsearch(item, tree, compare))
		die("out of memory");
}

size_t count_up_to(const void *first, size_t count, size_t stride, uint64_t value)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)((const char *)first + middle * stride) <= value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t next_serial(void)
{
	static uint64_t serial;

	return ++serial;
}
