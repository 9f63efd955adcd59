/* SPDX-License-Identifier: GPL-2.0 */
/* What a profile says about itself, wherever it is shown. Free the results. */
#ifndef PROFILE_SUMMARY_H
#define PROFILE_SUMMARY_H

#include <stdio.h>

#include "profile.h"

/* One line: length, rate, source, samples taken and lost, and the masked share. */
char *profile_summary(const struct profile *profile);

/* One line about what it could not see, or NULL. */
char *profile_caveat(const struct profile *profile);

/* Both, with the time in each context and the counters' totals. */
void format_summary(FILE *to, const struct profile *profile);

#endif
