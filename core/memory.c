// SPDX-License-Identifier: GPL-2.0
/* Zeroed memory that lasts until the module goes. */
#include <linux/vmalloc.h>

#include "memory.h"

#define MAX_BLOCKS 48

static void *blocks[MAX_BLOCKS];
static void __percpu *percpu_blocks[MAX_BLOCKS];
static unsigned int count;

void *nw_alloc(size_t size)
{
	if (WARN_ON(count == MAX_BLOCKS))
		return NULL;
	/* kmalloc() would round the large ones up to a power of two. */
	blocks[count] = vzalloc(size);
	return blocks[count++];
}

void __percpu *nw_alloc_percpu_bytes(size_t size, size_t align)
{
	if (WARN_ON(count == MAX_BLOCKS))
		return NULL;
	percpu_blocks[count] = __alloc_percpu(size, align);
	return percpu_blocks[count++];
}

void nw_free_all(void)
{
	for (; count; count--) {
		vfree(blocks[count - 1]);
		free_percpu(percpu_blocks[count - 1]);
	}
}
