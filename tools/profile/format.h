/* SPDX-License-Identifier: GPL-2.0 */
/* The formats that a finished profile is written in. */
#ifndef FORMAT_H
#define FORMAT_H

#include <stdio.h>

#include "profile.h"

/* How many functions a table names, unless it is told otherwise. */
#define TABLE_ROWS 25

void format_summary(FILE *to, const struct profile *profile);
void format_table(FILE *to, const struct profile *profile);
void format_table_rows(FILE *to, const struct profile *profile, size_t max_rows);
void format_folded(FILE *to, const struct profile *profile);
void format_svg(FILE *to, const struct profile *profile);
void format_pprof(FILE *to, const struct profile *profile);

/* One file for the profiles of several events, with a value for each. */
void format_pprof_several(FILE *to, const struct profile *const *profiles, size_t count);

#endif
