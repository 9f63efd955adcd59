/* SPDX-License-Identifier: GPL-2.0 */
/* A file that appears whole or not at all. */
#ifndef LIB_ATOMIC_FILE_H
#define LIB_ATOMIC_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/**
 * struct atomic_file - a file in the making
 * @file: write to this
 * @path: its name to be
 * @temp_path: its name for now, or NULL while it has none
 * @error: the first errno that its writer met, if it cares to say
 */
struct atomic_file {
	FILE *file;
	char *path, *temp_path;
	int error;
};

/* These say why, and return false, if they fail. Then nothing is left behind. */
bool atomic_file_open(struct atomic_file *out, const char *path, mode_t mode);
bool atomic_file_commit(struct atomic_file *out);

/* Ends the program unless @path can be written. Leaves nothing behind. */
void atomic_file_check(const char *path);

#endif
