/* SPDX-License-Identifier: GPL-2.0 */
/* Profile files, which appear whole or not at all. */
#ifndef PROFILE_OUTPUT_H
#define PROFILE_OUTPUT_H

#include "profile.h"

#define OUTPUT_ENDINGS ".folded, .svg or .pb.gz"

bool output_has_format(const char *path);

/* Whether any of @paths, which end with NULL, is of a format that shows source lines. */
bool output_has_lines(char *const *paths);

/* Ends the program unless @path names a format and can be written. Leaves nothing behind. */
void output_check(const char *path);

/* Says why, and returns false, if it fails. */
bool output_write(const char *path, const struct profile *profile);

#endif
