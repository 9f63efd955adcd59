// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "suggest.h"
#include "util.h"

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

void near_offer(struct near *near, const char *likeness, const char *name)
{
	size_t distance = edits(near->typed, likeness), len = strlen(near->typed);

	if (distance > MIN(MAX_EDITS, len / 2)) {
		if (len < MIN_PART || !strcasestr(likeness, near->typed))
			return;
		distance = MAX_EDITS + 1;
	}
	while (near->count && distance < near->distance)
		free(near->names[--near->count]);
	if (near->count && (distance > near->distance || near->count == MAX_NEAR))
		return;
	near->distance = distance;
	near->names[near->count++] = escape(name, "");
}

const char *near_advice(const struct near *near, const char *otherwise)
{
	char *const *names = near->names;

	if (!near->count)
		return otherwise;
	return xasprintf(" Did you mean %s%s%s%s%s?", names[0],
			 near->count > 1 ? " or " : "", near->count > 1 ? names[1] : "",
			 near->count > 2 ? " or " : "", near->count > 2 ? names[2] : "");
}
