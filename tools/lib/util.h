/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, memory, numbers and text. What cannot go on ends the program. */
#ifndef UTIL_H
#define UTIL_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define __printf(text, first) __attribute__((__format__(__printf__, text, first)))
#define __noreturn _Noreturn

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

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

/* tsearch(), for an item that is not in @tree yet. */
void tree_add(void *item, void **tree, int (*compare)(const void *, const void *));

/* How many of @count ascending uint64_t, @stride bytes apart, are at most @value. */
size_t count_up_to(const void *first, size_t count, size_t stride, uint64_t value);

/* A number that is not zero, and has not been given before. For the main thread. */
uint64_t next_serial(void);

/* getopt_long(), but for --help and mistakes, which end the program. */
int next_option(int argc, char **argv, const char *letters, const struct option *names,
		const char *usage);

/* The value of @option, which must lie between @min and @max. */
long parse_whole(const char *option, const char *text, long min, long max);
double parse_seconds(const char *option, const char *text);

/* A copy with \xNN for every byte that is a backslash, in @also, or not printable ASCII. */
char *escape(const char *text, const char *also);

bool ends_with(const char *text, const char *ending);
uint64_t clock_ns(clockid_t clock);
uint64_t monotonic_ns(void);

#endif
