// SPDX-License-Identifier: GPL-2.0
/*
 * A signature leaves out what differs between machines: CPUs, tasks, offsets, the
 * compiler's suffixes, and the module, which another kernel may have built in.
 */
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
