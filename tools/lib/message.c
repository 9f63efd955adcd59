// SPDX-License-Identifier: GPL-2.0
/* Messages on standard error. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "message.h"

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
