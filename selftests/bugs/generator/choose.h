/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_CHOOSE_H
#define BUGS_CHOOSE_H

#include "bug.h"

/* Up to here, no two seeds share a name. */
#define MAX_SEED 9999999

void choose_bug(struct bug *bug, unsigned int seed);

#endif
