/* SPDX-License-Identifier: GPL-2.0 */
/* Part of a sample's user stack. It holds a user's secrets: only unwinding may read it. */
#ifndef LIB_STACK_COPY_H
#define LIB_STACK_COPY_H

#include "compiler.h"
#include "nmiwatch_stack.h"

/**
 * struct stack_copy - as the module or perf has given it
 * @parts: the stack in use; and if that is a signal's own, the one that the signal interrupted
 * @words: indexed as a mirror is
 * @registers: in DWARF's order
 */
struct stack_copy {
	struct nmiwatch_stack parts[2];
	const uint64_t *words;
	const uint64_t *registers;
};

/* Returns false if @part of @copy does not have the word at @address. */
static inline bool stack_copy_read(const struct stack_copy *copy, const struct nmiwatch_stack *part,
				   uint64_t address, uint64_t *word)
{
	uint64_t offset = address - part->start;
	uint64_t piece = (part->start % NMIWATCH_PIECE_BYTES + offset) / NMIWATCH_PIECE_BYTES;

	if (offset >= part->bytes || offset % sizeof(*word) || part->holes >> piece & 1)
		return false;
	*word = copy->words[(part->first + offset / sizeof(*word)) % NMIWATCH_STACK_WORDS];
	return true;
}

#endif
