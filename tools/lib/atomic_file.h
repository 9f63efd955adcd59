/* SPDX-License-Identifier: GPL-2.0 */
/* A file that appears whole or not at all. */
#ifndef DRAFT_H
#define DRAFT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/**
 * struct draft - a file in the making
 * @file: write to this
 * @path: its name to be
 * @hidden: its name for now, or NULL while it has none
 * @error: the first errno that its writer met, if it cares to say
 */
struct draft {
	FILE *file;
	char *path, *hidden;
	int error;
};

/* These say why, and return false, if they fail. Then nothing is left behind. */
bool draft_open(struct draft *draft, const char *path, mode_t mode);
bool draft_commit(struct draft *draft);

/* Ends the program unless @path can be written. Leaves nothing behind. */
void draft_check(const char *path);

#endif
