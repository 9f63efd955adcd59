// SPDX-License-Identifier: GPL-2.0
/*
 * A signature leaves out what differs between machines: CPUs, tasks, offsets, the
 * compiler's suffixes, and the module, which another kernel may have built in.
 */
#include <stdlib.h>
#include <string.h>

#include "alloc.h"
#include "signature.h"

static int stem_len(const char *function)
{
	return (int)strcspn(function, ".+ ");
}

char *signature(const char *symptom, const char *place, const char *culprit)
{
	if (culprit)
		return xasprintf("%.*s", stem_len(culprit), culprit);
	/* Whoever drains the console is there by chance. */
	if (!place || !strcmp(symptom, "console"))
		return xstrdup(symptom);
	return xasprintf("%s:%.*s", symptom, stem_len(place), place);
}

static int compare_stems(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char *signature_of_suspects(const char *const *suspects, size_t count)
{
	char **stems = xcalloc(count, sizeof(*stems)), *all, *end;
	size_t size = 1;

	for (size_t i = 0; i < count; i++) {
		stems[i] = xasprintf("%.*s", stem_len(suspects[i]), suspects[i]);
		size += strlen(stems[i]) + 1;
	}
	qsort(stems, count, sizeof(*stems), compare_stems);
	all = xcalloc(size, 1);
	end = all;
	for (size_t i = 0; i < count; i++) {
		if (!i || strcmp(stems[i], stems[i - 1]) != 0)
			end = stpcpy(stpcpy(end, i ? "|" : ""), stems[i]);
	}
	for (size_t i = 0; i < count; i++)
		free(stems[i]);
	free(stems);
	return all;
}
