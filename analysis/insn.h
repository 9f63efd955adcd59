/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine instruction as a few simple steps, which are the same on every architecture.
 * The decoders are in core/arch/, and are plain C like the rest of the analysis.
 */
#ifndef NW_ANALYSIS_INSN_H
#define NW_ANALYSIS_INSN_H

#include "types.h"

#define NW_INSN_BYTES	15
#define NW_MAX_STEPS	12

/* Those below NW_REG_FLAGS have the machine's own numbers; arm64's 31 is its stack pointer. */
enum {
	NW_REG_FLAGS = 32,
	/* These hold nothing from one instruction to the next. */
	NW_REG_TEMP0,
	NW_REG_TEMP1,
	NW_REG_TEMP2,
	NW_REGS,
	/* As the first operand it is zero, and as the second the step's constant. */
	NW_REG_NONE = NW_REGS,
};

/* The bits of a comparison's result. */
#define NW_FLAG_ZERO		1
#define NW_FLAG_NEGATIVE	2
#define NW_FLAG_BELOW		4	/* x86's carry; the inverse of arm64's */
#define NW_FLAG_OVERFLOW	8

/* Each is followed by its opposite. */
enum nw_condition {
	NW_IF_EQUAL,		NW_IF_NOT_EQUAL,
	NW_IF_BELOW,		NW_IF_NOT_BELOW,
	NW_IF_NOT_ABOVE,	NW_IF_ABOVE,
	NW_IF_LESS,		NW_IF_NOT_LESS,
	NW_IF_NOT_GREATER,	NW_IF_GREATER,
	NW_IF_NEGATIVE,		NW_IF_NOT_NEGATIVE,
	NW_IF_OVERFLOW,		NW_IF_NO_OVERFLOW,
};

/* A and B are the operands. A result has the step's size, and zeros above that. */
enum nw_op {
	/* Some function of A and B that is not modelled; with neither, a value from outside. */
	NW_OP_OTHER,
	/* A reading of the CPU's own clock. */
	NW_OP_CLOCK,
	NW_OP_MOVE,		/* B */
	NW_OP_ADD,
	NW_OP_SUBTRACT,
	NW_OP_MULTIPLY,
	NW_OP_AND,
	NW_OP_OR,
	NW_OP_XOR,
	/* A by B, modulo the bits in the size. */
	NW_OP_SHIFT_LEFT,
	NW_OP_SHIFT_RIGHT,
	NW_OP_SHIFT_SIGNED,
	NW_OP_EXTEND,		/* the lowest B bytes of A, with their sign */
	NW_OP_COMPARE,		/* the flags of A - B */
	NW_OP_CONDITION,	/* 1 if the flags in A meet the condition B, or else 0 */
	NW_OP_MOVE_IF,		/* B if A is not zero, or else what the destination had */

	/* The address is A plus the constant. A store writes register B, or zero for none. */
	NW_OP_LOAD,
	NW_OP_STORE,

	/* Only the last step can be one of these. The target is B. */
	NW_OP_BRANCH,		/* a jump if A is not zero */
	NW_OP_JUMP,
	NW_OP_CALL,		/* whoever follows it pushes or links the return address */
	NW_OP_RETURN,		/* earlier steps have popped the address into B */
	NW_OP_TRAP,		/* nothing runs after it, or it cannot be decoded */
};

/**
 * struct nw_step - one part of an instruction
 * @op: an enum nw_op
 * @size: of the operands, the result or the access: 1, 2, 4 or 8
 * @to: the register that gets the result
 * @a: the register of the first operand
 * @b: that of the second
 * @atomic: a load or store that is half of an atomic or exclusive update
 * @constant: absolute, where the instruction has it relative to itself
 */
struct nw_step {
	u8 op;
	u8 size;
	u8 to;
	u8 a;
	u8 b;
	bool atomic;
	u64 constant;
};

struct nw_insn {
	unsigned int length;
	unsigned int nr_steps;
	struct nw_step steps[NW_MAX_STEPS];
};

/* Appends a step. An instruction that has too many ends in a trap. */
static inline struct nw_step *nw_add_step(struct nw_insn *insn, enum nw_op op, u8 size, u8 to,
					  u8 a, u8 b, u64 constant)
{
	if (insn->nr_steps == NW_MAX_STEPS) {
		insn->nr_steps--;
		op = NW_OP_TRAP;
	}
	insn->steps[insn->nr_steps] = (struct nw_step) { op, size, to, a, b, false, constant };
	return &insn->steps[insn->nr_steps++];
}

/*
 * Appends the steps that set the flags after B was added, with NW_FLAG_BELOW for a carry. Taking
 * B off the @sum again borrows and overflows just if the addition did. Overwrites NW_REG_TEMP2.
 */
static inline void nw_add_sum_flags(struct nw_insn *insn, u8 size, u8 sum, u8 b, u64 constant)
{
	nw_add_step(insn, NW_OP_COMPARE, size, NW_REG_TEMP2, sum, b, constant);
	nw_add_step(insn, NW_OP_AND, 8, NW_REG_TEMP2, NW_REG_TEMP2, NW_REG_NONE,
		    NW_FLAG_BELOW | NW_FLAG_OVERFLOW);
	nw_add_step(insn, NW_OP_COMPARE, size, NW_REG_FLAGS, sum, NW_REG_NONE, 0);
	nw_add_step(insn, NW_OP_OR, 8, NW_REG_FLAGS, NW_REG_FLAGS, NW_REG_TEMP2, 0);
}

/**
 * struct nw_isa - an instruction set, and how the kernel's functions call each other in it
 * @decode: fills in @insn from the NW_INSN_BYTES at @code, which run at @address
 * @preserved: a bit for each register that a call leaves as it is, the stack pointer included
 * @sp: the stack pointer
 * @fp: the frame pointer
 * @link: the register that a call puts its return address in; NW_REG_NONE if it pushes it
 * @argument: that of the first argument
 * @result: that of the result
 */
struct nw_isa {
	void (*decode)(struct nw_insn *insn, const u8 *code, u64 address);
	u32 preserved;
	u8 sp;
	u8 fp;
	u8 link;
	u8 argument;
	u8 result;
};

extern const struct nw_isa nw_x86_isa, nw_arm64_isa;

#endif
