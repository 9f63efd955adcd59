/* SPDX-License-Identifier: GPL-2.0 */
/* Search trees and sorted arrays, and serial numbers to key them by. */
#ifndef LIB_LOOKUP_H
#define LIB_LOOKUP_H

#include <stddef.h>
#include <stdint.h>

/* tsearch(), for an item that is not in @tree yet. */
void tree_add(void *item, void **tree, int (*compare)(const void *, const void *));

/* How many of @count ascending uint64_t, @stride bytes apart, are at most @value. */
size_t count_up_to(const void *first, size_t count, size_t stride, uint64_t value);

/* A number that is not zero, and has not been given before. For the main thread. */
uint64_t next_serial(void);

#endif
