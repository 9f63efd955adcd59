/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a mistyped one may have meant. */
#ifndef NEAR_H
#define NEAR_H

#include <stddef.h>

#define MAX_NEAR 3

/* @typed is the caller's, and the rest starts as zeros. */
struct near {
	const char *typed;
	size_t count, distance;
	char *names[MAX_NEAR];
};

/* Keeps @name if no other has been more like what was typed than @likeness is. */
void near_offer(struct near *near, const char *likeness, const char *name);

/* " Did you mean A or B?", or @otherwise. It is for a last message, and is never freed. */
const char *near_advice(const struct near *near, const char *otherwise);

#endif
