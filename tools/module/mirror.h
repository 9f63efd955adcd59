/* SPDX-License-Identifier: GPL-2.0 */
/* What a ring has told of users' stacks. These are their secrets: only unwinding reads them. */
#ifndef MODULE_MIRROR_H
#define MODULE_MIRROR_H

#include "lib/compiler.h"
#include "nmiwatch_stack.h"

/**
 * struct stack_copy - part of one sample's stack
 * @where: which part
 * @words: NMIWATCH_STACK_WORDS of them, in a circle
 * @first: the index of the one at @where.start
 * @registers: in DWARF's order
 */
struct stack_copy {
	struct nmiwatch_stack where;
	const uint64_t *words;
	size_t first;
	const uint64_t *registers;
};

/* An empty one is all zeros. @copy is that of the ring's next sample, if it @has_copy. */
struct mirror {
	uint64_t *words;
	struct stack_copy copy;
	bool has_copy;
};

/* Takes in a record of either type that is about stacks. Returns false if it is damaged. */
bool mirror_update(struct mirror *mirror, const struct nmiwatch_record *record);
void mirror_free(struct mirror *mirror);

/* Returns false if @copy does not have the word at @address. */
static inline bool stack_copy_read(const struct stack_copy *copy, uint64_t address, uint64_t *word)
{
	uint64_t start = copy->where.start, offset = address - start;

	if (offset >= copy->where.bytes || offset % sizeof(*word) ||
	    copy->where.holes >> (start % NMIWATCH_PIECE_BYTES + offset) / NMIWATCH_PIECE_BYTES & 1)
		return false;
	*word = copy->words[(copy->first + offset / sizeof(*word)) % NMIWATCH_STACK_WORDS];
	return true;
}

#endif
