/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_CHOOSE_SLEEPING_H
#define BUGS_CHOOSE_SLEEPING_H

#include "bug.h"

void choose_sleeping_bug(struct bug *bug, unsigned int seed, enum family family);

#endif
