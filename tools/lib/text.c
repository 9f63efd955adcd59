// SPDX-License-Identifier: GPL-2.0
/* Makes untrusted text safe to print, and compares endings. */
#include <stdio.h>
#include <string.h>

#include "alloc.h"
#include "text.h"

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
