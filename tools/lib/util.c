// SPDX-License-Identifier: GPL-2.0
/* Messages on standard error, and allocations and numbers that end the program if they fail. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util.h"

#define MAX_SECONDS 1e9

static __printf(1, 0) void vnote(const char *fmt, va_list args)
{
	int saved = errno;

	fflush(stdout);
	fputs("nmiwatch: ", stderr);
	errno = saved;
	vfprintf(stderr, fmt, args);
	fputc('\n', stderr);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vnote(fmt, args);
	va_end(args);
}

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vnote(fmt, args);
	va_end(args);
	exit(EXIT_ERROR);
}

static void *allocated(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ?: 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return allocated(reallocarray(old, count ?: 1, size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	return allocated(len < 0 ? NULL : text);
}

void *grow(void *array, size_t count, size_t size)
{
	bool full = !(count & (count - 1));

	return full ? xreallocarray(array, count * 2, size) : array;
}

long parse_whole(const char *option, const char *text, long min, long max)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end || value < min || value > max)
		die("%s takes a whole number from %ld to %ld, not '%s'", option, min, max, text);
	return value;
}

double parse_seconds(const char *option, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value > 0 && value <= MAX_SECONDS))
		die("%s takes a number of seconds above 0, not '%s'", option, text);
	return value;
}
