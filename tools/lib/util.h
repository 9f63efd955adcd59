/* SPDX-License-Identifier: GPL-2.0 */
/* Messages, memory and numbers. What cannot go on ends the program. */
#ifndef UTIL_H
#define UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define __printf(text, first) __attribute__((__format__(__printf__, text, first)))
#define __noreturn _Noreturn

enum { EXIT_FINE, EXIT_FINDING, EXIT_ERROR };

/* A line on standard error. The format may use %m. */
__printf(1, 2) void note(const char *fmt, ...);
__printf(1, 2) __noreturn void die(const char *fmt, ...);

void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
__printf(1, 2) char *xasprintf(const char *fmt, ...);

/* Returns @array, which holds @count elements, with room for one more. */
void *grow(void *array, size_t count, size_t size);

/* The value of @option, which must lie between @min and @max. */
long parse_whole(const char *option, const char *text, long min, long max);
double parse_seconds(const char *option, const char *text);

#endif
