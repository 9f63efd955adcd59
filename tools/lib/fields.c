// SPDX-License-Identifier: GPL-2.0
/* Splits a line of KEY=VALUE, and finds a value. */
#include <string.h>

#include "fields.h"

void fields_split(char *line, char **fields)
{
	size_t count = 0;

	while (line && count < MAX_FIELDS - 1)
		fields[count++] = strsep(&line, " ");
	fields[count] = NULL;
}

const char *fields_find(char *const *fields, const char *key)
{
	size_t len = strlen(key);

	for (; *fields; fields++) {
		if (!strncmp(*fields, key, len) && (*fields)[len] == '=')
			return *fields + len + 1;
	}
	return NULL;
}
