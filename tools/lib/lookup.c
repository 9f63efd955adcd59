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

uint64_t next_serial(void)
{
	static uint64_t serial;

	return ++serial;
}
