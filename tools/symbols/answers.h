/* SPDX-License-Identifier: GPL-2.0 */
/* What one image's debug information has said of its addresses, within the budget. */
#ifndef SYMBOLS_ANSWERS_H
#define SYMBOLS_ANSWERS_H

#include <stdio.h>

#include "lib/hash_table.h"

/**
 * struct answer_line - where one function is
 * @function: the one that was inlined; empty in the last line, which is the real function's
 * @file: empty if it is not known
 * @number: in @file
 */
struct answer_line {
	const char *function, *file;
	unsigned int number;
};

/**
 * struct answer - for one address
 * @address: which
 * @known: it has come, and is final
 * @count: how many @lines; zero if nothing is said of it
 * @lines: innermost first
 */
struct answer {
	uint64_t address;
	bool known;
	size_t count;
	struct answer_line *lines;
};

/* An empty one is all zeros. */
struct answers {
	struct hash_table by_address, texts;
	size_t bytes;
};

struct answer *answers_find(const struct answers *answers, uint64_t address);

/* One that is not known yet, or NULL if the budget is spent. */
struct answer *answers_add(struct answers *answers, uint64_t address);

/* Fills @answer from a debug reader's output. Returns false if that is cut short, or damaged. */
bool answers_read(struct answers *answers, struct answer *answer, FILE *from);

void answers_free(struct answers *answers);

#endif
