/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's counters, added up over some of its stacks. Nothing is shown if it has none. */
#ifndef PROFILE_COUNTS_H
#define PROFILE_COUNTS_H

#include <stdio.h>

#include "profile.h"

/**
 * struct counts - an empty one is all zeros
 * @deltas: each counter's sum
 * @counted: bit n is set if counter n counted in some of the stacks
 * @missed: and if it did not in some
 * @cycles: of the stacks in which both cycles and instructions counted
 * @instructions: likewise
 */
struct counts {
	uint64_t deltas[NMIWATCH_MAX_COUNTERS];
	unsigned int counted, missed;
	uint64_t cycles, instructions;
};

void counts_add(struct counts *counts, const struct profile *profile, const struct stack *stack);

/* A table's columns, each after a space. With NULL for @counts, their headings. */
void counts_put_cells(FILE *to, const struct profile *profile, const struct counts *counts);

/* A line of totals, and one for each counter that samples missed. */
void counts_put_summary(FILE *to, const struct profile *profile);

/* One line if samples missed counter @index, or NULL. Free it. */
char *counts_caveat(const struct profile *profile, size_t index);

#endif
