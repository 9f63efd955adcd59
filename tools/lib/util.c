// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

void tree_add(void *item, void **tree, int (*compare)(const void *, const void *))
{
	allocated(tsearch(item, tree, compare));
}

size_t count_up_to(const void *first, size_t count, size_t stride, uint64_t value)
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

uint64_t next_serial(void)
{
	static uint64_t serial;

	return ++serial;
}

int next_option(int argc, char **argv, const char *letters, const struct option *names,
		const char *usage)
{
	int letter = getopt_long(argc, argv, letters, names, NULL);

	if (letter == 'h') {
		fputs(usage, stdout);
		exit(EXIT_FINE);
	}
	if (letter == '?')
		die("see nmiwatch %s --help", argv[0]);
	return letter;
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

char *escape(const char *text, const char *also)
{
	char *copy = xcalloc(strlen(text) + 1, 4), *to = copy;

	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at > '~' || *at == '\\' || strchr(also, *at))
			to += sprintf(to, "\\x%02x", *at);
		else
			*to++ = (char)*at;
	}
	return copy;
}

bool ends_with(const char *text, const char *ending)
{
	size_t len = strlen(text), ending_len = strlen(ending);

	return len >= ending_len && !strcmp(text + len - ending_len, ending);
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}
