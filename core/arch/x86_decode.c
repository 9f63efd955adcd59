// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an x86-64 instruction into steps. It keeps no state, and takes any bytes.
 *
 * The steps differ from the machine in ways that compiled code seldom notices:
 *  - A write to an 8-bit or 16-bit register clears the bits above, but for a logical operation
 *    with a constant. A 32-bit cmpxchg clears those of %rax even if it succeeds.
 *  - The carry is wrong after inc, dec and the shifts, as is the overflow after a shift. After a
 *    bit test, only the carry is right.
 *  - String, vector and floating-point instructions do not access memory.
 */
#include "x86_effects.h"
#include "x86_parse.h"

enum { AX, CX, DX, BX, SP, BP, SI, DI };

enum {
	FLAGS = NW_REG_FLAGS,
	ADDRESS = NW_REG_TEMP0,
	VALUE = NW_REG_TEMP1,	/* of the destination */
	SOURCE = NW_REG_TEMP2,
	NONE = NW_REG_NONE,
	/* An operand is a register, NONE for the immediate, or this. */
	MEMORY,
};

/* In the order of their opcodes, but for the last. */
enum alu { ADD, OR, ADC, SBB, AND, SUB, XOR, CMP, TEST };

struct decoder {
	struct nw_insn *insn;
	struct nw_x86_fields x;
	u64 next;	/* the address of the next instruction */
	u8 size;
	u8 rm;		/* the operand */
	u8 group;	/* ModRM's register field, as a part of the opcode */
};

static void step(struct decoder *d, enum nw_op op, u8 to, u8 a, u8 b, u64 constant)
{
	nw_add_step(d->insn, op, d->size, to, a, b, constant);
}

static void step64(struct decoder *d, enum nw_op op, u8 to, u8 a, u8 b, u64 constant)
{
	nw_add_step(d->insn, op, 8, to, a, b, constant);
}

static void other(struct decoder *d, u8 to, u8 a, u8 b)
{
	step64(d, NW_OP_OTHER, to, a, b, 0);
}

static void trap(struct decoder *d)
{
	step64(d, NW_OP_TRAP, NONE, NONE, NONE, 0);
}

/* Leaves the memory operand as a base and a displacement. A second call adds no steps. */
static void fold_index(struct decoder *d)
{
	struct nw_x86_fields *x = &d->x;

	if (x->address_size == 4) {
		other(d, ADDRESS, x->base, x->index);
	} else if (x->index == NONE) {
		return;
	} else if (x->scale) {
		step64(d, NW_OP_SHIFT_LEFT, ADDRESS, x->index, NONE, x->scale);
		step64(d, NW_OP_ADD, ADDRESS, x->base, ADDRESS, 0);
	} else {
		step64(d, NW_OP_ADD, ADDRESS, x->base, x->index, 0);
	}
	x->base = ADDRESS;
	x->index = NONE;
	x->address_size = 8;
}

static void access_memory(struct decoder *d, enum nw_op op, u8 to, u8 from)
{
	struct nw_x86_fields *x = &d->x;

	if (!x->segment) {
		fold_index(d);
		nw_add_step(d->insn, op, d->size, to, x->base, from, x->displacement)->atomic =
			x->lock;
	} else if (op == NW_OP_LOAD) {
		step(d, NW_OP_OTHER, to, NONE, NONE, 0);
	}
}

static bool is_high_byte(const struct decoder *d, u8 operand)
{
	return d->size == 1 && !d->x.rex && operand >= SP && operand <= DI;
}

/* Returns the register that has the operand: itself, or else @temp. */
static u8 get(struct decoder *d, u8 operand, u8 temp)
{
	if (operand == MEMORY)
		access_memory(d, NW_OP_LOAD, temp, NONE);
	else if (is_high_byte(d, operand))
		nw_add_step(d->insn, NW_OP_SHIFT_RIGHT, 2, temp, operand - SP, NONE, 8);
	else
		return operand;
	return temp;
}

/* The opposite of get(). */
static void put(struct decoder *d, u8 operand, u8 from)
{
	if (operand == MEMORY)
		access_memory(d, NW_OP_STORE, NONE, from);
	else if (is_high_byte(d, operand))
		other(d, operand - SP, operand - SP, from);
	else if (operand != from)
		step(d, NW_OP_MOVE, operand, NONE, from, 0);
}

/* Where to compute a result for put(). */
static u8 place_for(const struct decoder *d, u8 operand)
{
	return operand == MEMORY || is_high_byte(d, operand) ? VALUE : operand;
}

static void move(struct decoder *d, u8 to, u8 from)
{
	u8 place = place_for(d, to), value = get(d, from, place);

	if (from == NONE || from == place) {
		step(d, NW_OP_MOVE, place, NONE, from, d->x.immediate);
		value = place;
	}
	put(d, to, value);
}

static void move_extended(struct decoder *d, u8 to, u8 from, u8 bytes, bool sign)
{
	u8 size = d->size;

	d->size = bytes;
	from = get(d, from, to);
	d->size = size;
	if (sign)
		step(d, NW_OP_EXTEND, to, from, NONE, bytes);
	else if (d->rm != MEMORY)
		nw_add_step(d->insn, NW_OP_MOVE, bytes, to, NONE, from, 0);
}

static void load_address(struct decoder *d)
{
	struct nw_x86_fields *x = &d->x;

	fold_index(d);
	if (x->base == NONE || !x->displacement)
		step(d, NW_OP_MOVE, x->reg, NONE, x->base, x->displacement);
	else
		step(d, NW_OP_ADD, x->reg, x->base, NONE, x->displacement);
}

static void push(struct decoder *d, u8 operand)
{
	d->size = d->size == 2 ? 2 : 8;
	if (operand == NONE) {
		move(d, VALUE, NONE);
		operand = VALUE;
	}
	step(d, NW_OP_STORE, NONE, SP, get(d, operand, VALUE), -(u64)d->size);
	step64(d, NW_OP_SUBTRACT, SP, SP, NONE, d->size);
}

static void pop(struct decoder *d, u8 operand)
{
	u8 value = operand == MEMORY || operand == SP ? VALUE : operand;

	d->size = d->size == 2 ? 2 : 8;
	step(d, NW_OP_LOAD, value, SP, NONE, 0);
	step64(d, NW_OP_ADD, SP, SP, NONE, d->size);
	put(d, operand, value);
}

/* Compilers change some bits of a wide value through its narrow register. */
static void change_bits(struct decoder *d, enum nw_op op, u8 operand)
{
	u8 shift = is_high_byte(d, operand) ? 8 : 0, whole = shift ? operand - SP : operand;
	u64 mask = (d->size == 1 ? 0xff : 0xffff) << shift, bits = d->x.immediate << shift;

	step64(d, op, whole, whole, NONE, op == NW_OP_AND ? bits | ~mask : bits & mask);
	step(d, NW_OP_COMPARE, FLAGS, get(d, operand, VALUE), NONE, 0);
}

static void arithmetic(struct decoder *d, enum alu kind, u8 to, u8 from)
{
	static const u8 ops[] = {
		NW_OP_ADD, NW_OP_OR, NW_OP_ADD, NW_OP_SUBTRACT, NW_OP_AND, NW_OP_SUBTRACT,
		NW_OP_XOR, NW_OP_COMPARE, NW_OP_AND,
	};
	bool logical = kind == AND || kind == OR || kind == XOR;
	u64 constant = d->x.immediate;
	u8 a, b, result;

	if (logical && d->size < 4 && to != MEMORY && from == NONE) {
		change_bits(d, ops[kind], to);
		return;
	}
	a = get(d, to, VALUE);
	b = get(d, from, SOURCE);
	result = kind == TEST ? VALUE : a;

	if (kind == SUB || kind == CMP)
		step(d, NW_OP_COMPARE, FLAGS, a, b, constant);
	if (kind == CMP)
		return;
	if (kind == ADD && a == b) {
		move(d, SOURCE, b);
		b = SOURCE;
	}
	if (a == b && kind == TEST)
		result = a;
	else if (a == b && (kind == XOR || kind == SUB || kind == SBB))
		step(d, NW_OP_MOVE, result, NONE, NONE, 0);
	else
		step(d, ops[kind], result, a, b, constant);

	if (kind == ADD) {
		nw_add_sum_flags(d->insn, d->size, result, b, constant);
	} else if (kind == ADC || kind == SBB) {
		step64(d, NW_OP_CONDITION, SOURCE, FLAGS, NONE, NW_IF_BELOW);
		step(d, ops[kind], result, result, SOURCE, 0);
		other(d, FLAGS, result, NONE);
	} else if (kind != SUB) {
		step(d, NW_OP_COMPARE, FLAGS, result, NONE, 0);
	}
	if (kind != TEST)
		put(d, to, result);
}

/* @change is 1 or -1. */
static void count(struct decoder *d, s64 change)
{
	u8 value = get(d, d->rm, VALUE);

	step(d, NW_OP_COMPARE, FLAGS, value, NONE, -change);
	step(d, change > 0 ? NW_OP_ADD : NW_OP_SUBTRACT, value, value, NONE, 1);
	put(d, d->rm, value);
}

static void invert(struct decoder *d, bool negate)
{
	u8 value = get(d, d->rm, VALUE);

	if (negate) {
		step(d, NW_OP_COMPARE, FLAGS, NONE, value, 0);
		step(d, NW_OP_SUBTRACT, value, NONE, value, 0);
	} else {
		step(d, NW_OP_XOR, value, value, NONE, ~0ULL);
	}
	put(d, d->rm, value);
}

static void multiply(struct decoder *d, u8 by)
{
	step(d, NW_OP_MULTIPLY, d->x.reg, get(d, d->rm, SOURCE), by, d->x.immediate);
	other(d, FLAGS, d->x.reg, NONE);
}

/* By the register @by, or else by @bits. Rotations are not modelled. */
static void shift(struct decoder *d, u8 by, u8 bits)
{
	enum nw_op op = d->group == 7 ? NW_OP_SHIFT_SIGNED :
			d->group == 5 ? NW_OP_SHIFT_RIGHT : NW_OP_SHIFT_LEFT;
	u8 value = get(d, d->rm, VALUE);

	bits &= d->size == 8 ? 63 : 31;
	/* A narrow operand can be shifted by more bits than it has. */
	if (d->group < 4 || (d->size < 4 && (by != NONE || bits >= 8 * d->size)))
		op = NW_OP_OTHER;
	step(d, op, value, value, by, bits);
	/* A shift by zero leaves the flags. */
	if (op == NW_OP_OTHER || by != NONE)
		other(d, FLAGS, value, by);
	else if (bits)
		step(d, NW_OP_COMPARE, FLAGS, value, NONE, 0);
	put(d, d->rm, value);
}

/* @kind is 0 to 3 for bt, bts, btr and btc. The bit's @number is a register, or NONE. */
static void bit_operation(struct decoder *d, u8 kind, u8 number)
{
	u64 bit = 1ULL << (d->x.immediate & (8 * d->size - 1));
	u8 value, mask = number == NONE ? NONE : SOURCE;

	if (number != NONE && d->rm == MEMORY && !d->x.segment) {
		/* It can reach beyond the operand. A scaled index leaves no step for its sign. */
		fold_index(d);
		step(d, NW_OP_SHIFT_SIGNED, SOURCE, number, NONE, 3);
		if (d->size < 8 && d->insn->nr_steps < 3)
			step64(d, NW_OP_EXTEND, SOURCE, SOURCE, NONE, d->size);
		step64(d, NW_OP_AND, SOURCE, SOURCE, NONE, -(u64)d->size);
		step64(d, NW_OP_ADD, ADDRESS, d->x.base, SOURCE, 0);
		d->x.base = ADDRESS;
	}
	if (number != NONE) {
		step(d, NW_OP_MOVE, mask, NONE, NONE, 1);
		step(d, NW_OP_SHIFT_LEFT, mask, mask, number, 0);
	}
	d->x.lock |= kind == 1;
	value = get(d, d->rm, VALUE);
	/* With no temporary left, the flags hold the old bit. 0 minus that borrows if it is set. */
	step(d, NW_OP_AND, FLAGS, value, mask, bit);
	if (kind == 2)
		step(d, NW_OP_XOR, value, value, FLAGS, 0);
	else if (kind)
		step(d, kind == 1 ? NW_OP_OR : NW_OP_XOR, value, value, mask, bit);
	step(d, NW_OP_COMPARE, FLAGS, NONE, FLAGS, 0);
	if (kind)
		put(d, d->rm, value);
}

static void exchange(struct decoder *d, u8 reg)
{
	d->x.lock = true;
	move(d, SOURCE, d->rm);
	move(d, d->rm, reg);
	put(d, reg, SOURCE);
}

static void exchange_and_add(struct decoder *d)
{
	move(d, SOURCE, d->rm);
	step(d, NW_OP_ADD, VALUE, SOURCE, get(d, d->x.reg, VALUE), 0);
	/* The register may be part of the address, or the destination too. */
	if (d->rm == MEMORY)
		put(d, MEMORY, VALUE);
	put(d, d->x.reg, SOURCE);
	if (d->rm != MEMORY)
		put(d, d->rm, VALUE);
	nw_add_sum_flags(d->insn, d->size, VALUE, SOURCE, 0);
}

static void compare_and_exchange(struct decoder *d)
{
	d->x.lock = true;
	move(d, VALUE, d->rm);
	move(d, SOURCE, d->x.reg);
	/* The flags stand in for a temporary, and are then set again. */
	step(d, NW_OP_XOR, FLAGS, AX, VALUE, 0);
	step(d, NW_OP_MOVE_IF, SOURCE, FLAGS, VALUE, 0);
	step(d, NW_OP_COMPARE, FLAGS, AX, VALUE, 0);
	put(d, d->rm, SOURCE);
	if (d->rm != AX)
		put(d, AX, VALUE);
}

/* cmpxchg8b and cmpxchg16b, whose outcome is not modelled. */
static void compare_and_exchange_pair(struct decoder *d)
{
	d->x.lock = true;
	other(d, FLAGS, get(d, MEMORY, VALUE), AX);
	put(d, MEMORY, FLAGS);
	d->x.displacement += d->size;
	other(d, FLAGS, get(d, MEMORY, SOURCE), FLAGS);
	put(d, MEMORY, FLAGS);
	put(d, AX, VALUE);
	put(d, DX, SOURCE);
}

/* Sets @to to 1 or 0, by the condition in the opcode's low bits. */
static void condition(struct decoder *d, u8 to)
{
	static const u8 conditions[] = {
		NW_IF_OVERFLOW, NW_IF_BELOW, NW_IF_EQUAL, NW_IF_NOT_ABOVE, NW_IF_NEGATIVE,
		0, NW_IF_LESS, NW_IF_NOT_GREATER,
	};
	u8 code = d->x.opcode & 15;

	if (code / 2 == 5)	/* parity */
		other(d, to, FLAGS, NONE);
	else
		step64(d, NW_OP_CONDITION, to, FLAGS, NONE, conditions[code / 2] ^ (code & 1));
}

static void branch(struct decoder *d, enum nw_op op, u8 a)
{
	step64(d, op, NONE, a, NONE, d->next + d->x.immediate);
}

/* loopne, loope, loop and jrcxz. */
static void branch_on_count(struct decoder *d)
{
	d->size = d->x.address_size;
	if (d->x.opcode != 0xe3)
		step(d, NW_OP_SUBTRACT, CX, CX, NONE, 1);
	step(d, NW_OP_COMPARE, VALUE, CX, NONE, 0);
	step64(d, NW_OP_CONDITION, VALUE, VALUE, NONE,
	       d->x.opcode == 0xe3 ? NW_IF_EQUAL : NW_IF_NOT_EQUAL);
	if (d->x.opcode < 0xe2)
		other(d, VALUE, VALUE, FLAGS);
	branch(d, NW_OP_BRANCH, VALUE);
}

static void read_clock(struct decoder *d)
{
	nw_add_step(d->insn, NW_OP_CLOCK, 4, AX, NONE, NONE, 0);
	nw_add_step(d->insn, NW_OP_CLOCK, 4, DX, NONE, NONE, 0);
}

/* Opcodes fe and ff. */
static void count_jump_or_push(struct decoder *d)
{
	if (d->group < 2) {
		count(d, d->group ? -1 : 1);
	} else if (d->size == 1 || d->group & 1) {
		trap(d);
	} else if (d->group == 6) {
		push(d, d->rm);
	} else {
		d->size = 8;
		step(d, d->group == 2 ? NW_OP_CALL : NW_OP_JUMP, NONE, NONE, get(d, d->rm, VALUE),
		     0);
	}
}

/* Whether the operands are bytes. Most such opcodes are followed by their wide form. */
static bool has_byte_operands(u16 opcode)
{
	switch (opcode) {
	case 0x00 ... 0x3d: case 0x80: case 0x84 ... 0x8b: case 0xa0 ... 0xa9: case 0xc0: case 0xc6:
	case 0xd0 ... 0xd3: case 0xf6: case 0xfe: case 0x1b0: case 0x1c0:
		return !(opcode & 1);
	case 0xb0 ... 0xb7: case 0x190 ... 0x19f:
		return true;
	}
	return false;
}

/* This and the next two return false for an opcode that is not theirs. */
static bool decode_move(struct decoder *d)
{
	u8 reg = d->x.reg, rm = d->rm;

	switch (d->x.opcode) {
	case 0x50 ... 0x57:
		push(d, rm);
		break;
	case 0x68: case 0x6a:
		push(d, NONE);
		break;
	case 0x9c: case 0x1a0: case 0x1a8:	/* pushf, push %fs, push %gs */
		other(d, VALUE, NONE, NONE);
		push(d, VALUE);
		break;
	case 0x58 ... 0x5f: case 0x8f:
		if (d->group)			/* AMD's XOP */
			trap(d);
		else
			pop(d, rm);
		break;
	case 0x9d:				/* popf */
		pop(d, VALUE);
		other(d, FLAGS, VALUE, NONE);
		break;
	case 0x1a1: case 0x1a9:			/* pop %fs, pop %gs */
		pop(d, VALUE);
		break;
	case 0xc9:				/* leave */
		step64(d, NW_OP_MOVE, SP, NONE, BP, 0);
		pop(d, BP);
		break;
	case 0x88: case 0x89: case 0x1c3: case 0x2f9:
		move(d, rm, reg);
		break;
	case 0x8a: case 0x8b:
		move(d, reg, rm);
		break;
	case 0xa0: case 0xa1:
		move(d, AX, rm);
		break;
	case 0xa2: case 0xa3:
		move(d, rm, AX);
		break;
	case 0xb0 ... 0xbf: case 0xc6: case 0xc7:
		if (d->group)			/* xabort, xbegin */
			return false;
		move(d, rm, NONE);
		break;
	case 0x63:
		move_extended(d, reg, rm, d->size == 2 ? 2 : 4, true);
		break;
	case 0x1b6: case 0x1b7: case 0x1be: case 0x1bf:
		move_extended(d, reg, rm, 1 + (d->x.opcode & 1), d->x.opcode & 8);
		break;
	case 0x98:				/* cltq */
		step(d, NW_OP_EXTEND, AX, AX, NONE, d->size / 2);
		break;
	case 0x99:				/* cqto */
		step(d, NW_OP_SHIFT_SIGNED, DX, AX, NONE, 8 * d->size - 1);
		break;
	case 0x8d:
		if (rm == MEMORY)
			load_address(d);
		else
			trap(d);
		break;
	case 0x86: case 0x87:
		exchange(d, reg);
		break;
	case 0x90 ... 0x97:
		if (rm != AX)			/* nop, pause */
			exchange(d, AX);
		break;
	case 0x140 ... 0x14f:			/* cmovcc */
		condition(d, VALUE);
		step(d, NW_OP_MOVE_IF, reg, VALUE, get(d, rm, SOURCE), 0);
		break;
	case 0x190 ... 0x19f:			/* setcc */
		condition(d, place_for(d, rm));
		put(d, rm, place_for(d, rm));
		break;
	default:
		return false;
	}
	return true;
}

static bool decode_arithmetic(struct decoder *d)
{
	u8 reg = d->x.reg, rm = d->rm;
	u16 opcode = d->x.opcode;

	switch (opcode) {
	case 0x00 ... 0x3d:
		if (opcode & 4)
			arithmetic(d, opcode >> 3, AX, NONE);
		else
			arithmetic(d, opcode >> 3, opcode & 2 ? reg : rm, opcode & 2 ? rm : reg);
		break;
	case 0x80 ... 0x83:
		arithmetic(d, d->group, rm, NONE);
		break;
	case 0x84: case 0x85:
		arithmetic(d, TEST, rm, reg);
		break;
	case 0xa8: case 0xa9:
		arithmetic(d, TEST, AX, NONE);
		break;
	case 0xf6: case 0xf7:
		if (d->group > 3)		/* mul, div */
			return false;
		if (d->group > 1)
			invert(d, d->group == 3);
		else
			arithmetic(d, TEST, rm, NONE);
		break;
	case 0x69: case 0x6b: case 0x1af:
		multiply(d, opcode == 0x1af ? reg : NONE);
		break;
	case 0xc0: case 0xc1:
		shift(d, NONE, d->x.immediate);
		break;
	case 0xd0 ... 0xd3:
		shift(d, opcode & 2 ? CX : NONE, 1);
		break;
	case 0x1a3: case 0x1ab: case 0x1b3: case 0x1bb:
		bit_operation(d, opcode >> 3 & 3, reg);
		break;
	case 0x1ba:
		bit_operation(d, d->group & 3, NONE);
		break;
	case 0x1b0: case 0x1b1:
		compare_and_exchange(d);
		break;
	case 0x1c0: case 0x1c1:
		exchange_and_add(d);
		break;
	case 0x1c7:
		if (d->group != 1 || rm != MEMORY)
			return false;
		compare_and_exchange_pair(d);
		break;
	default:
		return false;
	}
	return true;
}

static bool decode_control(struct decoder *d)
{
	switch (d->x.opcode) {
	case 0x70 ... 0x7f: case 0x180 ... 0x18f:
		condition(d, VALUE);
		branch(d, NW_OP_BRANCH, VALUE);
		break;
	case 0xe0 ... 0xe3:
		branch_on_count(d);
		break;
	case 0xe8:
		branch(d, NW_OP_CALL, NONE);
		break;
	case 0xe9: case 0xeb:
		branch(d, NW_OP_JUMP, NONE);
		break;
	case 0xc2: case 0xc3:
		step64(d, NW_OP_LOAD, VALUE, SP, NONE, 0);
		step64(d, NW_OP_ADD, SP, SP, NONE, 8 + (u16)d->x.immediate);
		step64(d, NW_OP_RETURN, NONE, NONE, VALUE, 0);
		break;
	case 0xfe: case 0xff:
		count_jump_or_push(d);
		break;
	case 0xca ... 0xcf: case 0xf1:		/* lret, int, iret */
	case 0x105: case 0x107: case 0x134: case 0x135: case 0x1aa:	/* syscall, sysret, rsm */
	case 0x10b: case 0x1b9: case 0x1ff:	/* ud2, ud1, ud0 */
		trap(d);
		break;
	case 0x131:
		read_clock(d);
		break;
	case 0x101:
		if (d->x.modrm == 0xf9) {	/* rdtscp */
			read_clock(d);
			other(d, CX, NONE, NONE);
		} else if (d->x.modrm == 0xca && d->x.selector >= NW_X86_F3) {	/* erets, eretu */
			trap(d);
		} else {
			return false;
		}
		break;
	default:
		return false;
	}
	return true;
}

/* Gives each register that the instruction may write an unknown function of what it reads. */
static void decode_other(struct decoder *d)
{
	u32 effects = nw_x86_effects(&d->x);
	u8 a = effects & NW_X86_READS_RM ? get(d, d->rm, VALUE) : NONE;
	u8 b = effects & NW_X86_READS_REG ? d->x.reg : effects & NW_X86_READS_AX ? AX : NONE;
	u8 reg;

	if (effects & NW_X86_READS_FLAGS)
		a = FLAGS;
	/* An input may be among the outputs. */
	if (a != NONE || b != NONE) {
		other(d, VALUE, a, b);
		a = VALUE;
	}
	if (effects & NW_X86_WRITES_RM) {
		other(d, place_for(d, d->rm), a, NONE);
		put(d, d->rm, place_for(d, d->rm));
	}
	if (effects & NW_X86_WRITES_REG)
		other(d, d->x.reg, a, NONE);
	if (effects & NW_X86_WRITES_VVVV && d->x.vex)
		other(d, d->x.vvvv, a, NONE);
	if (effects & NW_X86_WRITES_FLAGS)
		other(d, FLAGS, a, NONE);
	for (reg = 0; effects & NW_X86_WRITES_FIXED; reg++) {
		if (effects & 1 << reg)
			other(d, reg, effects & NW_X86_ADVANCES && reg != AX ? reg : a, NONE);
		effects &= ~(1 << reg);
	}
}

static void decode(struct nw_insn *insn, const u8 *code, u64 address)
{
	struct decoder d = { .insn = insn };

	insn->nr_steps = 0;
	if (!nw_x86_parse(&d.x, code, address)) {
		insn->length = 1;
		trap(&d);
		return;
	}
	insn->length = d.x.length;
	d.next = address + d.x.length;
	d.size = !d.x.vex && has_byte_operands(d.x.opcode) ? 1 : d.x.size;
	d.rm = d.x.memory ? MEMORY : d.x.rm;
	d.group = d.x.modrm >> 3 & 7;

	if (d.x.vex || !(decode_move(&d) || decode_arithmetic(&d) || decode_control(&d)))
		decode_other(&d);
}

const struct nw_isa nw_x86_isa = {
	.decode = decode,
	.preserved = 1 << BX | 1 << SP | 1 << BP | 0xf000,	/* and r12 to r15 */
	.sp = SP,
	.fp = BP,
	.link = NW_REG_NONE,
	.argument = DI,
	.result = AX,
};
