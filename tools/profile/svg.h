/* SPDX-License-Identifier: GPL-2.0 */
/* A finished profile as a flame graph. */
#ifndef PROFILE_SVG_H
#define PROFILE_SVG_H

#include <stdio.h>

#include "profile.h"

/* The text of flamegraph.js. */
extern const char flamegraph_js[];

void format_svg(FILE *to, const struct profile *profile);

#endif
