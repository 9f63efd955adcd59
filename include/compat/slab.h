/* SPDX-License-Identifier: GPL-2.0 */
/* Which slab object an address lies in. */
#ifndef NW_SLAB_H
#define NW_SLAB_H

#include <linux/types.h>

/* May sleep. It comes before any use, and cannot fail. */
void nw_slab_setup(void);

/*
 * Any context. Gives the name of the object's cache, cut to @size bytes, and the offset in the
 * object. That may be a free one, and merged caches go by the name of the first. Returns false for
 * a red zone, for padding, for what is in no slab, and if it is unknown.
 */
bool nw_find_slab_object(u64 address, char *cache, size_t size, unsigned int *offset);

#endif
