/* SPDX-License-Identifier: GPL-2.0 */
/* Zeroed memory that lasts until the module goes. Only for its init, which may sleep. */
#ifndef NW_MEMORY_H
#define NW_MEMORY_H

#include <linux/percpu.h>

void *nw_alloc(size_t size);

/* For all but the smallest state: modules share 8 KB for their DEFINE_PER_CPU(). */
void __percpu *nw_alloc_percpu_bytes(size_t size, size_t align);
#define nw_alloc_percpu(type) \
	((typeof(type) __percpu *)nw_alloc_percpu_bytes(sizeof(type), __alignof__(type)))

void nw_free_all(void);

#endif
