/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of one frame, as far as unwinding has found them. */
#ifndef SYMBOLS_REGISTERS_H
#define SYMBOLS_REGISTERS_H

#include "cfi.h"
#include "lib/stack_copy.h"

/**
 * struct registers - few that a function has saved are ever needed, so they are read only then
 * @copy: of the stack
 * @values: by DWARF's numbers
 * @known: a bit for each of those that means something
 * @in_memory: a bit for each that is the address where the value lies
 * @ran_out: something was asked for that lies beyond where @copy was cut
 */
struct registers {
	const struct stack_copy *copy;
	uint64_t values[NR_REGS];
	uint64_t known, in_memory;
	bool ran_out;
};

/* A frame that would be larger is no frame. */
#define MAX_FRAME_BYTES (256ULL << 20)

static inline bool is_cut_off(const struct nmiwatch_stack *part, uint64_t address)
{
	return part->flags & NMIWATCH_STACK_CUT &&
	       address - part->start - part->bytes < MAX_FRAME_BYTES;
}

/* These return false if the value cannot be had. */
static inline bool read_stack(struct registers *regs, uint64_t address, uint64_t *value)
{
	const struct nmiwatch_stack *parts = regs->copy->parts;

	if (stack_copy_read(regs->copy, parts, address, value) ||
	    stack_copy_read(regs->copy, parts + 1, address, value))
		return true;
	regs->ran_out |= is_cut_off(parts, address) || is_cut_off(parts + 1, address);
	return false;
}

static inline bool read_register(struct registers *regs, uint64_t reg, uint64_t *value)
{
	if (reg >= NR_REGS || !(regs->known >> reg & 1))
		return false;
	*value = regs->values[reg];
	return !(regs->in_memory >> reg & 1) || read_stack(regs, *value, value);
}

static inline void set_register(struct registers *regs, unsigned int reg, uint64_t value,
				bool in_memory)
{
	regs->values[reg] = value;
	regs->known |= 1ULL << reg;
	regs->in_memory = (regs->in_memory & ~(1ULL << reg)) | (uint64_t)in_memory << reg;
}

#endif
