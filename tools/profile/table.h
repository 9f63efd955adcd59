/* SPDX-License-Identifier: GPL-2.0 */
/* A finished profile as a table of its hottest functions. */
#ifndef PROFILE_TABLE_H
#define PROFILE_TABLE_H

#include <stdio.h>

#include "profile.h"

/* How many functions a table names, unless it is told otherwise. */
#define TABLE_ROWS 25

void format_table(FILE *to, const struct profile *profile);
void format_table_rows(FILE *to, const struct profile *profile, size_t max_rows);

#endif
