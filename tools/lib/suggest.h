/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a mistyped one may have meant. */
#ifndef LIB_SUGGEST_H
#define LIB_SUGGEST_H

#include <stddef.h>

#define MAX_SUGGESTIONS 3

/* The best so far. @typed is the caller's, and the rest starts as zeros. */
struct suggestions {
	const char *typed;
	size_t count, distance;
	char *names[MAX_SUGGESTIONS];
};

/* Keeps @name if no other has been more like what was typed than @likeness is. */
void suggest_consider(struct suggestions *similar, const char *likeness, const char *name);

/* " Did you mean A or B?", or @otherwise. It is for a last message, and is never freed. */
const char *suggest_text(const struct suggestions *similar, const char *otherwise);

#endif
