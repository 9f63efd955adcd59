/* SPDX-License-Identifier: GPL-2.0 */
/* A finished profile in pprof's format. */
#ifndef PROFILE_PPROF_H
#define PROFILE_PPROF_H

#include <stdio.h>

#include "profile.h"

#define PPROF_ENDING ".pb.gz"

void format_pprof(FILE *to, const struct profile *profile);

/* One file for the profiles of several events, with a value for each. */
void format_pprof_several(FILE *to, const struct profile *const *profiles, size_t count);

#endif
