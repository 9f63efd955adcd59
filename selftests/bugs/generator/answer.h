/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_ANSWER_H
#define BUGS_ANSWER_H

#include <stdio.h>

#include "bug.h"

/*
 * One line: SEED CPU TRAIT NAMES BYSTANDER_CPU BYSTANDER_NAME INGREDIENT...
 * CPU is the one whose incident is judged. TRAIT is "stops" if the bug stops every CPU, "sleeps"
 * if the kernel will rightly complain of that, and else "-". NAMES has commas between them.
 *
 * For a sleeping bug: SEED PART TRAIT NAMES ROLES BYSTANDER_NAMES INGREDIENT...
 * PART is the one whose incident is judged. TRAIT is "readers" if a link is a lock that readers
 * hold, which records no owner. NAMES is "-" if no function is to blame. ROLES has a letter for
 * each part: c a culprit, l a leaker, v a victim, w one whose wait holds up nobody, and i one that
 * never sleeps for long.
 */
void write_answer(FILE *to, const struct bug *bug);

#endif
