/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_ANSWER_H
#define BUGS_ANSWER_H

#include <stdio.h>

#include "bug.h"

/*
 * One line: SEED CPU TRAIT NAMES BYSTANDER_CPU BYSTANDER_NAME INGREDIENT...
 * CPU is the one whose incident is judged. TRAIT is "stops" if the bug stops every CPU, "sleeps"
 * if the kernel will rightly complain of that, and else "-". NAMES has commas between them.
 */
void write_answer(FILE *to, const struct bug *bug);

#endif
