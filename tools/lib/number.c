// SPDX-License-Identifier: GPL-2.0
/* The numbers that options take. */
#include <stdlib.h>

#include "message.h"
#include "number.h"

#define MAX_SECONDS 1e9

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
