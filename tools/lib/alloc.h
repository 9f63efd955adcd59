/* SPDX-License-Identifier: GPL-2.0 */
/* Allocations that end the program if they fail. */
#ifndef LIB_ALLOC_H
#define LIB_ALLOC_H

#include "compiler.h"

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *fmt, ...);

/* Returns @array, which holds @count elements, with room for one more. */
void *grow(void *array, size_t count, size_t size);

#endif
