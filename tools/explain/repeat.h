/* SPDX-License-Identifier: GPL-2.0 */
/* Several reports of one incident. */
#ifndef EXPLAIN_REPEAT_H
#define EXPLAIN_REPEAT_H

#include "cluster.h"

/* Folds each into the first. The dumps must have their stacks. */
void fold_repeats(struct cluster *cluster);

#endif
