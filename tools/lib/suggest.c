// SPDX-License-Identifier: GPL-2.0
/* Picks the names nearest to a mistyped one, by edit distance or as a part of them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "alloc.h"
#include "suggest.h"
#include "text.h"

#define MAX_EDITS	2
#define MIN_PART	4

/* How many letters have to be added, dropped or changed. */
static size_t edits(const char *from, const char *to)
{
	size_t len = strlen(to), *row = xcalloc(len + 1, sizeof(*row)), count;

	for (size_t i = 0; i <= len; i++)
		row[i] = i;
	for (; *from; from++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= len; i++) {
			size_t changed = diagonal + (tolower(*from) != tolower(to[i - 1]));

			diagonal = row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
		}
	}
	count = row[len];
	free(row);
	return count;
}

void suggest_consider(struct suggestions *similar, const char *likeness, const char *name)
{
	size_t distance = edits(similar->typed, likeness), len = strlen(similar->typed);

	if (distance > MIN(MAX_EDITS, len / 2)) {
		if (len < MIN_PART || !strcasestr(likeness, similar->typed))
			return;
		distance = MAX_EDITS + 1;
	}
	while (similar->count && distance < similar->distance)
		free(similar->names[--similar->count]);
	if (similar->count && (distance > similar->distance || similar->count == MAX_SUGGESTIONS))
		return;
	similar->distance = distance;
	similar->names[similar->count++] = escape(name, "");
}

const char *suggest_text(const struct suggestions *similar, const char *otherwise)
{
	char *const *names = similar->names;

	if (!similar->count)
		return otherwise;
	return xasprintf(" Did you mean %s%s%s%s%s?", names[0],
			 similar->count > 1 ? " or " : "", similar->count > 1 ? names[1] : "",
			 similar->count > 2 ? " or " : "", similar->count > 2 ? names[2] : "");
}
