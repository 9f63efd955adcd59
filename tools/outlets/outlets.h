/* SPDX-License-Identifier: GPL-2.0 */
/* The ways by which a report gets out of a machine that is stuck, and by which that comes back. */
#ifndef OUTLETS_OUTLETS_H
#define OUTLETS_OUTLETS_H

#include <stdbool.h>
#include <stdio.h>

#define NR_OUTLETS 7

/**
 * struct outlet - one of them, in printable ASCII
 * @name: for programs
 * @ready: it would do its part
 * @state: in a few words
 * @fix: unless it is @ready, the line to add and where
 */
struct outlet {
	const char *name;
	bool ready;
	char *state, *fix;
};

/* This needs no root, only reads, and waits for no CPU. */
void outlets_read(struct outlet *outlets);
void outlets_free(struct outlet *outlets);
void outlets_print(FILE *to, const struct outlet *outlets);

/* Its name, for the caller to free; or NULL. */
char *pstore_backend(void);

#endif
