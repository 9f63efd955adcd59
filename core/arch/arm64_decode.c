// SPDX-License-Identifier: GPL-2.0
/*
 * Turning an arm64 instruction into steps. It keeps no state, and takes any bytes.
 *
 * The steps differ from the machine in ways that compiled code seldom notices:
 *  - A logical operation that sets the flags sets the carry.
 *  - An exclusive store succeeds, and a return address is never signed.
 *  - Vector and floating-point instructions do not access memory.
 */
#include "analysis/insn.h"

enum {
	FP = 29, LR, SP,
	FLAGS = NW_REG_FLAGS,
	OPERAND = NW_REG_TEMP0,
	VALUE = NW_REG_TEMP1,
	SCRATCH = NW_REG_TEMP2,
	NONE = NW_REG_NONE,
};

/* The lowest bit of each register's field. RD is also what is loaded or stored. */
enum { RD = 0, RN = 5, RA = 10, RM = 16 };

struct decoder {
	struct nw_insn *insn;
	u64 address;
	u32 word;
	u8 size;
};

static u32 field(const struct decoder *d, unsigned int low, unsigned int bits)
{
	return d->word >> low & ((1U << bits) - 1);
}

static bool flag(const struct decoder *d, unsigned int bit)
{
	return field(d, bit, 1);
}

static u64 signed_field(const struct decoder *d, unsigned int low, unsigned int bits)
{
	u64 sign = 1ULL << (bits - 1);

	return (field(d, low, bits) ^ sign) - sign;
}

/* Number 31 is the stack pointer to this one, and the zero register to the next two. */
static u8 reg_or_sp(const struct decoder *d, unsigned int low)
{
	return field(d, low, 5);
}

static u8 source(const struct decoder *d, unsigned int low)
{
	return field(d, low, 5) == SP ? NONE : field(d, low, 5);
}

static u8 target(const struct decoder *d, unsigned int low)
{
	return field(d, low, 5) == SP ? VALUE : field(d, low, 5);
}

static void step(struct decoder *d, enum nw_op op, u8 to, u8 a, u8 b, u64 constant)
{
	nw_add_step(d->insn, op, d->size, to, a, b, constant);
}

static void step64(struct decoder *d, enum nw_op op, u8 to, u8 a, u8 b, u64 constant)
{
	nw_add_step(d->insn, op, 8, to, a, b, constant);
}

static void outside(struct decoder *d, u8 to)
{
	step64(d, NW_OP_OTHER, to, NONE, NONE, 0);
}

static void trap(struct decoder *d)
{
	step64(d, NW_OP_TRAP, NONE, NONE, NONE, 0);
}

/* @bits is not zero, and less than the size has. */
static void rotate(struct decoder *d, u8 to, u8 high, u8 low, unsigned int bits)
{
	step(d, NW_OP_SHIFT_LEFT, SCRATCH, high, NONE, 8 * d->size - bits);
	step(d, NW_OP_SHIFT_RIGHT, to, low, NONE, bits);
	step(d, NW_OP_OR, to, to, SCRATCH, 0);
}

static const u8 shifts[] = { NW_OP_SHIFT_LEFT, NW_OP_SHIFT_RIGHT, NW_OP_SHIFT_SIGNED, NW_OP_OTHER };

/* This and the next return the register that has the operand. */
static u8 shifted(struct decoder *d)
{
	u8 from = source(d, RM), kind = field(d, 22, 2), bits = field(d, 10, 6);

	if (!bits)
		return from;
	if (kind == 3)
		rotate(d, OPERAND, from, from, bits);
	else
		step(d, shifts[kind], OPERAND, from, NONE, bits);
	return OPERAND;
}

static u8 extended(struct decoder *d, unsigned int shift)
{
	u8 from = source(d, RM), bytes = 1 << field(d, 13, 2);

	if (bytes < 8) {
		if (flag(d, 15))
			step64(d, NW_OP_EXTEND, OPERAND, from, NONE, bytes);
		else
			nw_add_step(d->insn, NW_OP_MOVE, bytes, OPERAND, NONE, from, 0);
		from = OPERAND;
	}
	if (!shift)
		return from;
	step64(d, NW_OP_SHIFT_LEFT, OPERAND, from, NONE, shift);
	return OPERAND;
}

/* Sets OPERAND to 1 or 0. */
static void condition(struct decoder *d, u8 code, bool opposite)
{
	static const u8 conditions[] = {
		NW_IF_EQUAL, NW_IF_NOT_BELOW, NW_IF_NEGATIVE, NW_IF_OVERFLOW, NW_IF_ABOVE,
		NW_IF_NOT_LESS, NW_IF_GREATER,
	};

	if (code >= 14)
		step64(d, NW_OP_MOVE, OPERAND, NONE, NONE, !opposite);
	else
		step64(d, NW_OP_CONDITION, OPERAND, FLAGS, NONE,
		       conditions[code / 2] ^ (code & 1) ^ opposite);
}

static void compare(struct decoder *d, u8 a, u8 b, u64 constant)
{
	if (flag(d, 30)) {
		step(d, NW_OP_COMPARE, FLAGS, a, b, constant);
	} else if (constant) {
		step(d, NW_OP_COMPARE, FLAGS, a, NONE, -constant);
	} else {
		step(d, NW_OP_ADD, VALUE, a, b, 0);
		nw_add_sum_flags(d->insn, d->size, VALUE, b, 0);
		step64(d, NW_OP_XOR, FLAGS, FLAGS, NONE, NW_FLAG_BELOW);
	}
}

static void add(struct decoder *d, u8 to, u8 a, u8 b, u64 constant)
{
	if (flag(d, 29)) {
		compare(d, a, b, constant);
		if (source(d, RD) == NONE)
			return;
	}
	if (b == NONE && !constant)
		step(d, NW_OP_MOVE, to, NONE, a, 0);
	else
		step(d, flag(d, 30) ? NW_OP_SUBTRACT : NW_OP_ADD, to, a, b, constant);
}

static void add_immediate(struct decoder *d)
{
	add(d, reg_or_sp(d, RD), reg_or_sp(d, RN), NONE, field(d, 10, 12) << 12 * flag(d, 22));
}

static void add_register(struct decoder *d)
{
	if (flag(d, 21))
		add(d, reg_or_sp(d, RD), reg_or_sp(d, RN), extended(d, field(d, 10, 3)), 0);
	else
		add(d, target(d, RD), source(d, RN), shifted(d), 0);
}

static void logical(struct decoder *d, u8 to, u8 b, u64 constant)
{
	static const u8 ops[] = { NW_OP_AND, NW_OP_OR, NW_OP_XOR, NW_OP_AND };
	u8 kind = field(d, 29, 2), a = source(d, RN);

	if (kind == 3)
		to = target(d, RD);
	step(d, kind == 1 && a == NONE ? NW_OP_MOVE : ops[kind], to, a, b, constant);
	if (kind == 3)
		step(d, NW_OP_COMPARE, FLAGS, to, NONE, 0);
}

/* The constant is a rotated run of ones, repeated every 2 to 64 bits. */
static void logical_immediate(struct decoder *d)
{
	unsigned int width = 64, ones = field(d, 10, 6), right = field(d, 16, 6);
	u64 run;

	if (!flag(d, 22))
		for (width = 32; ones & width; width /= 2)
			;
	ones = (ones & (width - 1)) + 1;
	if (width < 2 || ones == width) {
		trap(d);
		return;
	}
	for (run = (1ULL << ones) - 1; width < 64; width *= 2)
		run |= run << width;
	logical(d, reg_or_sp(d, RD), NONE, run >> right | run << (-right & 63));
}

static void logical_register(struct decoder *d)
{
	u8 b = shifted(d);

	if (flag(d, 21))
		step(d, NW_OP_XOR, OPERAND, b, NONE, ~0ULL);
	logical(d, target(d, RD), flag(d, 21) ? OPERAND : b, 0);
}

static void form_address(struct decoder *d)
{
	u64 offset = signed_field(d, 5, 19) << 2 | field(d, 29, 2);

	step64(d, NW_OP_MOVE, target(d, RD), NONE, NONE,
	       flag(d, 31) ? (d->address & ~0xfffULL) + (offset << 12) : d->address + offset);
}

static void move_wide(struct decoder *d)
{
	u8 to = target(d, RD), shift = 16 * field(d, 21, 2);
	u64 bits = (u64)field(d, 5, 16) << shift;

	if (flag(d, 29)) {
		step(d, NW_OP_AND, to, source(d, RD), NONE, ~(0xffffULL << shift));
		step(d, NW_OP_OR, to, to, NONE, bits);
	} else {
		step(d, NW_OP_MOVE, to, NONE, NONE, flag(d, 30) ? bits : ~bits);
	}
}

/* Shifts the field to the top, and from there to its place. */
static void move_bits(struct decoder *d)
{
	unsigned int top = 8 * d->size - 1, left = (top - field(d, 10, 6)) & top;
	unsigned int right = (left + field(d, 16, 6)) & top;
	u8 kind = field(d, 29, 2), from = source(d, RN), to = kind == 1 ? OPERAND : target(d, RD);
	u64 all = ~0ULL >> (63 - top);

	if (left || !right) {
		step(d, NW_OP_SHIFT_LEFT, to, from, NONE, left);
		from = to;
	}
	if (right)
		step(d, kind ? NW_OP_SHIFT_RIGHT : NW_OP_SHIFT_SIGNED, to, from, NONE, right);
	if (kind == 1) {
		step(d, NW_OP_AND, VALUE, source(d, RD), NONE, ~((all << left & all) >> right));
		step(d, NW_OP_OR, target(d, RD), VALUE, OPERAND, 0);
	}
}

static void extract(struct decoder *d)
{
	if (field(d, 10, 6))
		rotate(d, target(d, RD), source(d, RN), source(d, RM), field(d, 10, 6));
	else
		step(d, NW_OP_MOVE, target(d, RD), NONE, source(d, RM), 0);
}

static void compare_if(struct decoder *d)
{
	u8 flags = flag(d, 3) * NW_FLAG_NEGATIVE | flag(d, 2) * NW_FLAG_ZERO |
		   (flag(d, 1) ? 0 : NW_FLAG_BELOW) | flag(d, 0) * NW_FLAG_OVERFLOW;

	condition(d, field(d, 12, 4), true);
	if (flag(d, 11))
		compare(d, source(d, RN), NONE, field(d, RM, 5));
	else
		compare(d, source(d, RN), source(d, RM), 0);
	step64(d, NW_OP_MOVE_IF, FLAGS, OPERAND, NONE, flags);
}

static void select_if(struct decoder *d)
{
	condition(d, field(d, 12, 4), false);
	if (flag(d, 30))
		step(d, NW_OP_XOR, VALUE, source(d, RM), NONE, ~0ULL);
	else
		step(d, NW_OP_MOVE, VALUE, NONE, source(d, RM), 0);
	if (flag(d, 10))
		step(d, NW_OP_ADD, VALUE, VALUE, NONE, 1);
	step(d, NW_OP_MOVE_IF, VALUE, OPERAND, source(d, RN), 0);
	step(d, NW_OP_MOVE, target(d, RD), NONE, VALUE, 0);
}

static void shift_by_register(struct decoder *d)
{
	step(d, shifts[field(d, 10, 2)], target(d, RD), source(d, RN), source(d, RM), 0);
}

static void multiply(struct decoder *d)
{
	u8 a = source(d, RN), b = source(d, RM);

	if (flag(d, 21)) {
		enum nw_op op = flag(d, 23) ? NW_OP_AND : NW_OP_EXTEND;
		u64 constant = flag(d, 23) ? 0xffffffff : 4;

		step(d, op, OPERAND, a, NONE, constant);
		step(d, op, SCRATCH, b, NONE, constant);
		a = OPERAND;
		b = SCRATCH;
	}
	step(d, NW_OP_MULTIPLY, OPERAND, a, b, 0);
	step(d, flag(d, 15) ? NW_OP_SUBTRACT : NW_OP_ADD, target(d, RD), source(d, RA), OPERAND, 0);
}

static void other_of_one(struct decoder *d)
{
	step(d, NW_OP_OTHER, reg_or_sp(d, RD), reg_or_sp(d, RN), NONE, 0);
}

static void other_of_two(struct decoder *d)
{
	if (flag(d, 29))
		step64(d, NW_OP_OTHER, FLAGS, source(d, RN), source(d, RM), 0);
	step(d, NW_OP_OTHER, target(d, RD), source(d, RN), source(d, RM), 0);
}

static void branch(struct decoder *d, unsigned int offset_bits)
{
	step64(d, NW_OP_BRANCH, NONE, OPERAND, NONE,
	       d->address + 4 * signed_field(d, 5, offset_bits));
}

static void branch_on_flags(struct decoder *d)
{
	condition(d, field(d, 0, 4), false);
	branch(d, 19);
}

/* cbz, cbnz, tbz and tbnz. */
static void branch_on_register(struct decoder *d)
{
	bool one_bit = flag(d, 25);

	if (one_bit)
		step(d, NW_OP_AND, OPERAND, source(d, RD), NONE,
		     1ULL << (32 * flag(d, 31) + field(d, 19, 5)));
	step(d, NW_OP_COMPARE, OPERAND, one_bit ? OPERAND : source(d, RD), NONE, 0);
	step64(d, NW_OP_CONDITION, OPERAND, OPERAND, NONE, NW_IF_EQUAL ^ flag(d, 24));
	branch(d, one_bit ? 14 : 19);
}

static void jump(struct decoder *d)
{
	step64(d, flag(d, 31) ? NW_OP_CALL : NW_OP_JUMP, NONE, NONE, NONE,
	       d->address + 4 * signed_field(d, 0, 26));
}

static void jump_to_register(struct decoder *d)
{
	static const u8 ops[] = { NW_OP_JUMP, NW_OP_CALL, NW_OP_RETURN, NW_OP_TRAP };
	u8 op = ops[field(d, 21, 2)];

	/* retaa and retab name no register. */
	step64(d, op, NONE, NONE, op == NW_OP_RETURN && flag(d, 11) ? LR : source(d, RN), 0);
}

/* svc, hvc and smc. Few calls have more results than there are steps. */
static void call_firmware(struct decoder *d)
{
	u8 reg;

	for (reg = 0; reg < NW_MAX_STEPS; reg++)
		outside(d, reg);
}

static void read_clock(struct decoder *d)
{
	step64(d, NW_OP_CLOCK, target(d, RD), NONE, NONE, 0);
}

static void nothing(struct decoder *d)
{
}

static void sets_register(struct decoder *d)
{
	outside(d, target(d, RD));
}

static void sets_flags(struct decoder *d)
{
	outside(d, FLAGS);
}

static void sets_both(struct decoder *d)
{
	sets_register(d);
	sets_flags(d);
}

static void sets_register_or_sp(struct decoder *d)
{
	outside(d, reg_or_sp(d, RD));
}

/* Loads or stores the register whose field is at @low. */
static struct nw_step *transfer(struct decoder *d, bool load, unsigned int low, u8 base, u64 offset)
{
	if (load)
		return nw_add_step(d->insn, NW_OP_LOAD, d->size, target(d, low), base, NONE,
				   offset);
	return nw_add_step(d->insn, NW_OP_STORE, d->size, NONE, base, source(d, low), offset);
}

static void extend_loaded(struct decoder *d, unsigned int low, u8 size)
{
	nw_add_step(d->insn, NW_OP_EXTEND, size, target(d, low), target(d, low), NONE, d->size);
}

static void write_back(struct decoder *d, u64 offset)
{
	step64(d, NW_OP_ADD, reg_or_sp(d, RN), reg_or_sp(d, RN), NONE, offset);
}

static void transfer_one(struct decoder *d, u8 base, u64 offset)
{
	u8 kind = field(d, 22, 2);

	d->size = 1 << field(d, 30, 2);
	if (flag(d, 26) || (d->size == 8 && kind > 1))	/* a vector register, or prfm */
		return;
	transfer(d, kind, RD, base, offset);
	if (kind > 1)
		extend_loaded(d, RD, kind == 2 ? 8 : 4);
}

static void access_scaled(struct decoder *d)
{
	transfer_one(d, reg_or_sp(d, RN), field(d, 10, 12) << field(d, 30, 2));
}

static void access_unscaled(struct decoder *d)
{
	u64 offset = signed_field(d, 12, 9);

	transfer_one(d, reg_or_sp(d, RN), field(d, 10, 2) == 1 ? 0 : offset);
	if (flag(d, 10))
		write_back(d, offset);
}

static void access_indexed(struct decoder *d)
{
	if (flag(d, 26))
		return;
	step64(d, NW_OP_ADD, OPERAND, reg_or_sp(d, RN), extended(d, flag(d, 12) * field(d, 30, 2)),
	       0);
	transfer_one(d, OPERAND, 0);
}

static void load_literal(struct decoder *d)
{
	if (flag(d, 26) || field(d, 30, 2) == 3)
		return;
	d->size = flag(d, 30) ? 8 : 4;
	transfer(d, true, RD, NONE, d->address + 4 * signed_field(d, 5, 19));
	if (flag(d, 31))
		extend_loaded(d, RD, 8);
}

static void transfer_two(struct decoder *d, u64 offset, bool atomic)
{
	u8 base = reg_or_sp(d, RN);
	/* The load that overwrites the base goes last. */
	bool swap = flag(d, 22) && target(d, RD) == base;

	transfer(d, flag(d, 22), swap ? RA : RD, base, offset + swap * d->size)->atomic = atomic;
	transfer(d, flag(d, 22), swap ? RD : RA, base, offset + !swap * d->size)->atomic = atomic;
}

static void access_pair(struct decoder *d)
{
	bool vector = flag(d, 26), sign = !vector && flag(d, 30) && flag(d, 22);
	u64 offset = signed_field(d, 15, 7);

	if (vector) {
		offset *= 4 << field(d, 30, 2);
	} else {
		bool tag = flag(d, 30) && !sign;	/* stgp */

		d->size = flag(d, 31) || tag ? 8 : 4;
		offset *= tag ? 16 : d->size;
		transfer_two(d, field(d, 23, 2) == 1 ? 0 : offset, false);
	}
	if (sign) {
		extend_loaded(d, RD, 8);
		extend_loaded(d, RA, 8);
	}
	if (flag(d, 23))
		write_back(d, offset);
}

/* ldar, stlr and ldapr. */
static void access_ordered(struct decoder *d)
{
	d->size = 1 << field(d, 30, 2);
	transfer(d, flag(d, 22) || flag(d, 29), RD, reg_or_sp(d, RN), 0);
}

static void access_exclusive(struct decoder *d)
{
	d->size = 1 << field(d, 30, 2);
	if (flag(d, 21))
		transfer_two(d, 0, true);
	else
		transfer(d, flag(d, 22), RD, reg_or_sp(d, RN), 0)->atomic = true;
	if (!flag(d, 22))
		step64(d, NW_OP_MOVE, target(d, RM), NONE, NONE, 0);
}

static void load_atomic(struct decoder *d, u8 to, u64 offset)
{
	nw_add_step(d->insn, NW_OP_LOAD, d->size, to, reg_or_sp(d, RN), NONE, offset)->atomic =
		true;
}

static void store_atomic(struct decoder *d, u8 from, u64 offset)
{
	nw_add_step(d->insn, NW_OP_STORE, d->size, NONE, reg_or_sp(d, RN), from, offset)->atomic =
		true;
}

static void compare_and_swap(struct decoder *d)
{
	d->size = 1 << field(d, 30, 2);
	load_atomic(d, VALUE, 0);
	step(d, NW_OP_MOVE, SCRATCH, NONE, source(d, RD), 0);
	step(d, NW_OP_XOR, OPERAND, VALUE, source(d, RM), 0);
	step(d, NW_OP_MOVE_IF, SCRATCH, OPERAND, VALUE, 0);
	store_atomic(d, SCRATCH, 0);
	step(d, NW_OP_MOVE, target(d, RM), NONE, VALUE, 0);
}

/* Its outcome is not modelled. */
static void compare_and_swap_pair(struct decoder *d)
{
	u8 first = field(d, RM, 5) & ~1;

	d->size = flag(d, 30) ? 8 : 4;
	load_atomic(d, VALUE, 0);
	load_atomic(d, SCRATCH, d->size);
	step(d, NW_OP_OTHER, OPERAND, VALUE, first, 0);
	store_atomic(d, OPERAND, 0);
	store_atomic(d, OPERAND, d->size);
	step(d, NW_OP_MOVE, first, NONE, VALUE, 0);
	if (first != LR)
		step(d, NW_OP_MOVE, first + 1, NONE, SCRATCH, 0);
}

/* ldadd, ldclr, ldeor, ldset, the minima and maxima, and swp. */
static void update_atomic(struct decoder *d)
{
	static const u8 ops[16] = { NW_OP_ADD, NW_OP_AND, NW_OP_XOR, NW_OP_OR, [8] = NW_OP_MOVE };
	u8 op = ops[field(d, 12, 4)], b = source(d, RM);

	d->size = 1 << field(d, 30, 2);
	load_atomic(d, VALUE, 0);
	if (op == NW_OP_AND) {
		step(d, NW_OP_XOR, OPERAND, b, NONE, ~0ULL);
		b = OPERAND;
	}
	step(d, op, OPERAND, op == NW_OP_MOVE ? NONE : VALUE, b, 0);
	store_atomic(d, OPERAND, 0);
	if (source(d, RD) != NONE)
		step(d, NW_OP_MOVE, target(d, RD), NONE, VALUE, 0);
}

static void advances_base(struct decoder *d)
{
	step64(d, NW_OP_OTHER, reg_or_sp(d, RN), reg_or_sp(d, RN), NONE, 0);
}

static void load_authenticated(struct decoder *d)
{
	if (flag(d, 11))
		advances_base(d);
	sets_register(d);
}

/* The instructions that copy or fill memory. */
static void advances_all(struct decoder *d)
{
	step64(d, NW_OP_OTHER, target(d, RD), source(d, RD), source(d, RN), 0);
	if (field(d, 22, 2) != 3)
		step64(d, NW_OP_OTHER, target(d, RM), source(d, RM), source(d, RN), 0);
	step64(d, NW_OP_OTHER, target(d, RN), source(d, RN), NONE, 0);
	sets_flags(d);
}

/* The first row that matches counts, and the last matches all. */
static const struct row {
	u32 mask, bits;
	void (*decode)(struct decoder *d);
} rows[] = {
	{ 0x1f000000, 0x10000000, form_address },
	{ 0x1f800000, 0x11000000, add_immediate },
	{ 0x1f800000, 0x11800000, other_of_one },		/* addg, smax */
	{ 0x1f800000, 0x12000000, logical_immediate },
	{ 0x1f800000, 0x12800000, move_wide },
	{ 0x1f800000, 0x13000000, move_bits },
	{ 0x7f800000, 0x13800000, extract },

	{ 0x1f000000, 0x0a000000, logical_register },
	{ 0x1f000000, 0x0b000000, add_register },
	{ 0x3fe00410, 0x3a400000, compare_if },
	{ 0x3fe00800, 0x1a800000, select_if },
	{ 0x7fe0f000, 0x1ac02000, shift_by_register },
	{ 0x7f400000, 0x1b000000, multiply },
	{ 0x7fe00000, 0x5ac00000, other_of_one },		/* rev, clz, pacia */
	{ 0x3fe00400, 0x3a000400, sets_flags },			/* rmif */
	{ 0x3fe00800, 0x3a000800, sets_flags },			/* setf */
	{ 0x1e000000, 0x1a000000, other_of_two },		/* adc, udiv, umulh, crc32 */

	{ 0x7c000000, 0x14000000, jump },
	{ 0x7c000000, 0x34000000, branch_on_register },
	{ 0xff000000, 0x54000000, branch_on_flags },
	{ 0xfe9f0000, 0xd61f0000, jump_to_register },
	{ 0xffe0001c, 0xd4000000, call_firmware },
	{ 0xffffff60, 0xd53be020, read_clock },			/* cntpct, cntpctss */
	{ 0xffffff60, 0xd53be040, read_clock },			/* cntvct, cntvctss */
	{ 0xffffffc0, 0xd53b2400, sets_both },			/* rndr */
	{ 0xffe00000, 0xd5200000, sets_register },		/* mrs, sysl */
	{ 0xffffffe0, 0xd51b4200, sets_flags },			/* msr nzcv */
	{ 0xffffffdf, 0xd500401f, sets_flags },			/* cfinv, xaflag */
	{ 0xffffffff, 0xd500405f, sets_flags },			/* axflag */
	{ 0xffe00000, 0xd5000000, nothing },			/* hints, barriers, msr, sys */

	{ 0x3b000000, 0x39000000, access_scaled },
	{ 0x3b200000, 0x38000000, access_unscaled },
	{ 0x3f200c00, 0x19000000, access_unscaled },		/* ldapur, stlur */
	{ 0x3b200c00, 0x38200800, access_indexed },
	{ 0x3a000000, 0x28000000, access_pair },
	{ 0x3b000000, 0x18000000, load_literal },
	{ 0x3fa00000, 0x08800000, access_ordered },
	{ 0x3ffffc00, 0x38bfc000, access_ordered },
	{ 0x3fa00000, 0x08a00000, compare_and_swap },
	{ 0xbfa00000, 0x08200000, compare_and_swap_pair },
	{ 0x3f800000, 0x08000000, access_exclusive },
	{ 0x3f208c00, 0x38200000, update_atomic },
	{ 0x3f20fc00, 0x38208000, update_atomic },
	{ 0xff200400, 0xf8200400, load_authenticated },
	{ 0x3b200c00, 0x19000400, advances_all },
	{ 0xff200400, 0xd9200400, advances_base },		/* stg with writeback */
	{ 0xff600c00, 0xd9600000, sets_register },		/* ldg */
	{ 0xff200000, 0xd9200000, nothing },			/* stg */
	{ 0xbe800000, 0x0c800000, advances_base },		/* ld1 with writeback */
	{ 0xbe800000, 0x0c000000, nothing },			/* ld1 */

	{ 0xfffffc00, 0x1e7e0000, sets_both },			/* fjcvtzs */
	{ 0x5f260000, 0x1e000000, sets_register },		/* fcvtzs to fixed point */
	{ 0x5f22fc00, 0x1e200000, sets_register },		/* fcvtzs */
	{ 0x5f27fc00, 0x1e260000, sets_register },		/* fmov */
	{ 0xbfe0ec00, 0x0e002c00, sets_register },		/* smov, umov */
	{ 0x5f203c00, 0x1e202000, sets_flags },			/* fcmp */
	{ 0x5f200c00, 0x1e200400, sets_flags },			/* fccmp */
	{ 0x0e000000, 0x0e000000, nothing },			/* other SIMD and FP */

	{ 0xff20f000, 0x04205000, sets_register_or_sp },	/* addvl, rdvl */
	{ 0xff20e000, 0x0420e000, sets_register },		/* cntb, incb */
	{ 0xff2ee000, 0x0520a000, sets_register },		/* lasta, clasta */
	{ 0xff30c000, 0x25208000, sets_register },		/* cntp, incp */
	{ 0xfe000000, 0x24000000, sets_flags },			/* SVE's comparisons */
	{ 0xff20e000, 0x45208000, sets_flags },			/* match */
	{ 0x1e000000, 0x04000000, nothing },			/* other SVE */
	{ 0x9e000000, 0x80000000, nothing },			/* SME */

	{ 0, 0, trap },
};

static void decode(struct nw_insn *insn, const u8 *code, u64 address)
{
	u32 word = code[0] | code[1] << 8 | code[2] << 16 | (u32)code[3] << 24;
	struct decoder d = { insn, address, word, word >> 31 ? 8 : 4 };
	const struct row *row = rows;

	insn->length = 4;
	insn->nr_steps = 0;
	while ((word & row->mask) != row->bits)
		row++;
	row->decode(&d);
}

const struct nw_isa nw_arm64_isa = {
	.decode = decode,
	.preserved = 0x3ff80000 | 1U << SP,	/* x19 to x29 */
	.sp = SP,
	.fp = FP,
	.link = LR,
	.argument = 0,
	.result = 0,
};
