/* SPDX-License-Identifier: GPL-2.0 */
/* A finished profile as folded stacks. */
#ifndef PROFILE_FOLDED_H
#define PROFILE_FOLDED_H

#include <stdio.h>

#include "profile.h"

void format_folded(FILE *to, const struct profile *profile);

#endif
