// SPDX-License-Identifier: GPL-2.0
/* What totals and series print alike. */
#include <stdio.h>

#include "format.h"

void stat_put_name(const struct event *event, enum stat_format format)
{
	putchar('"');
	for (const char *at = event->name; *at; at++) {
		if (*at == '"')
			putchar(format == STAT_JSON ? '\\' : '"');
		putchar(*at);
	}
	putchar('"');
}
