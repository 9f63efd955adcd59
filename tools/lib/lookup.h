/* SPDX-License-Identifier: GPL-2.0 */
/* Search trees and sorted arrays, and serial numbers to key them by. */
#ifndef LIB_LOOKUP_H
#define LIB_LOOKUP_H

#include <stddef.h>
#include <stdint.h>

/* tsearch(), for an item that is not in @tree yet. */
void tree_add(void *item, void **tree, int (*compare)(const void *, const void *));

/* How many of @count ascending uint64_t, @stride bytes apart, are at most @value. */
static inline size_t count_up_to(const void *first, size_t count, size_t stride, uint64_t value)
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

/* A number that is not zero, and has not been given before. For the main thread. */
uint64_t next_serial(void);

#endif
