// SPDX-License-Identifier: GPL-2.0
/* Splitting an x86-64 instruction into its fields. It keeps no state, and takes any bytes. */
#include "x86_parse.h"

#define REX	0x40
#define REX_W	8
#define REX_R	4
#define REX_X	2
#define REX_B	1

/*
 * What follows each opcode:
 *
 *	.  nothing			x  it is invalid, a prefix or an escape
 *	m  ModRM			r  ModRM that always names a register
 *	b  a byte			B  ModRM and a byte
 *	z  an operand, up to 4 bytes	Z  ModRM and such an operand
 *	w, e, d  2, 3 or 4 bytes	v  a whole operand
 *	a  an address
 */
static const char shapes[] =
	"mmmmbzxxmmmmbzxx"	/* 00 */
	"mmmmbzxxmmmmbzxx"	/* 10 */
	"mmmmbzxxmmmmbzxx"	/* 20 */
	"mmmmbzxxmmmmbzxx"	/* 30 */
	"xxxxxxxxxxxxxxxx"	/* 40 */
	"................"	/* 50 */
	"xxxmxxxxzZbB...."	/* 60 */
	"bbbbbbbbbbbbbbbb"	/* 70 */
	"BZxBmmmmmmmmmmmm"	/* 80 */
	"..........x....."	/* 90 */
	"aaaa....bz......"	/* a0 */
	"bbbbbbbbvvvvvvvv"	/* b0 */
	"BBw.xxBZe.w..bx."	/* c0 */
	"mmmmxxx.mmmmmmmm"	/* d0 */
	"bbbbbbbbddxb...."	/* e0 */
	"x.xx..BZ......mm"	/* f0 */
	"mmmmx.....x.xm.B"	/* 0f 00 */
	"mmmmmmmmmmmmmmmm"	/* 0f 10 */
	"rrrrxxxxmmmmmmmm"	/* 0f 20 */
	"......x.xxxxxxxx"	/* 0f 30 */
	"mmmmmmmmmmmmmmmm"	/* 0f 40 */
	"mmmmmmmmmmmmmmmm"	/* 0f 50 */
	"mmmmmmmmmmmmmmmm"	/* 0f 60 */
	"BBBBmmm.mmmmmmmm"	/* 0f 70 */
	"dddddddddddddddd"	/* 0f 80 */
	"mmmmmmmmmmmmmmmm"	/* 0f 90 */
	"...mBmmm...mBmmm"	/* 0f a0 */
	"mmmmmmmmmmBmmmmm"	/* 0f b0 */
	"mmBmBBBm........"	/* 0f c0 */
	"mmmmmmmmmmmmmmmm"	/* 0f d0 */
	"mmmmmmmmmmmmmmmm"	/* 0f e0 */
	"mmmmmmmmmmmmmmmm";	/* 0f f0 */

/* Past the longest instruction it counts on, but reads zeros. */
static u8 next_byte(struct nw_x86_fields *x, const u8 *code)
{
	return x->length++ < NW_INSN_BYTES ? code[x->length - 1] : 0;
}

static u64 next_number(struct nw_x86_fields *x, const u8 *code, unsigned int bytes)
{
	u64 value = 0, sign = 0;
	unsigned int i;

	for (i = 0; i < bytes; i++) {
		value |= (u64)next_byte(x, code) << 8 * i;
		sign = 0x80ULL << 8 * i;
	}
	return (value ^ sign) - sign;
}

/* Returns the first byte that is no prefix. */
static u8 parse_prefixes(struct nw_x86_fields *x, const u8 *code)
{
	for (;;) {
		u8 byte = next_byte(x, code);

		switch (byte) {
		case 0x40 ... 0x4f:
			x->rex = byte;
			continue;
		case 0x26: case 0x2e: case 0x36: case 0x3e:
			break;
		case 0x64: case 0x65:
			x->segment = true;
			break;
		case 0x66:
			x->size = 2;
			if (x->selector == NW_X86_PLAIN)
				x->selector = NW_X86_66;
			break;
		case 0x67:
			x->address_size = 4;
			break;
		case 0xf0:
			x->lock = true;
			break;
		case 0xf2: case 0xf3:
			x->selector = byte == 0xf2 ? NW_X86_F2 : NW_X86_F3;
			break;
		default:
			return byte;
		}
		/* REX counts only as the last prefix. */
		x->rex = 0;
	}
}

/* This and the next return the opcode's shape. */
static char parse_vex(struct nw_x86_fields *x, const u8 *code, u8 escape)
{
	u8 first = next_byte(x, code), last = first, map = 1;

	x->vex = true;
	x->rex = REX | ((first >> 5 ^ 7) & (escape == 0xc5 ? REX_R : REX_R | REX_X | REX_B));
	if (escape != 0xc5) {
		map = first & (escape == 0x62 ? 15 : 31);
		last = next_byte(x, code);
		x->rex |= last >> 4 & REX_W;
	}
	if (escape == 0x62) {
		next_byte(x, code);
		/* The maps for half precision are laid out like those for single. */
		if (map == 5 || map == 6)
			map -= 4;
	}
	x->vvvv = (last >> 3 & 15) ^ 15;
	x->selector = 1 << (last & 3);
	x->opcode = map << 8 | next_byte(x, code);

	if (map < 1 || map > 3)
		return 'x';
	if (x->opcode == 0x177)		/* vzeroupper */
		return '.';
	return map == 3 || (map == 1 && shapes[x->opcode] == 'B') ? 'B' : 'm';
}

static char parse_opcode(struct nw_x86_fields *x, const u8 *code)
{
	u8 byte = parse_prefixes(x, code);

	if (byte == 0x62 || byte == 0xc4 || byte == 0xc5)
		return parse_vex(x, code, byte);
	x->opcode = byte == 0x0f ? 0x100 | next_byte(x, code) : byte;
	if (x->opcode != 0x138 && x->opcode != 0x13a)
		return shapes[x->opcode];
	x->opcode = (x->opcode == 0x138 ? 0x200 : 0x300) | next_byte(x, code);
	return x->opcode < 0x300 ? 'm' : 'B';
}

static u8 register_at(const struct nw_x86_fields *x, u8 bits, u8 rex_bit)
{
	return (bits & 7) | (x->rex & rex_bit ? 8 : 0);
}

/* Returns whether the address is relative to the next instruction. */
static bool parse_modrm(struct nw_x86_fields *x, const u8 *code, bool always_register)
{
	u8 modrm = next_byte(x, code), mod = modrm >> 6, base = modrm;

	x->modrm = modrm;
	x->reg = register_at(x, modrm >> 3, REX_R);
	x->rm = register_at(x, modrm, REX_B);
	x->memory = mod != 3 && !always_register;
	if (!x->memory)
		return false;

	if ((modrm & 7) == 4) {
		u8 sib = next_byte(x, code), index = register_at(x, sib >> 3, REX_X);

		x->index = index == 4 ? NW_REG_NONE : index;
		x->scale = sib >> 6;
		base = sib;
	}
	if (!mod && (base & 7) == 5) {
		x->displacement = next_number(x, code, 4);
		return (modrm & 7) == 5;
	}
	x->base = register_at(x, base, REX_B);
	x->displacement = next_number(x, code, mod == 2 ? 4 : mod);
	return false;
}

static unsigned int immediate_bytes(const struct nw_x86_fields *x, char shape)
{
	/* Of this group, only test has one. */
	if ((x->opcode == 0xf6 || x->opcode == 0xf7) && (x->reg & 7) > 1)
		return 0;

	switch (shape) {
	case 'b': case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z': case 'Z':
		return x->size == 2 ? 2 : 4;
	case 'v':
		return x->size;
	}
	return 0;
}

/* Returns false if the NW_INSN_BYTES at @code, which run at @address, start no instruction. */
bool nw_x86_parse(struct nw_x86_fields *x, const u8 *code, u64 address)
{
	bool relative = false;
	char shape;

	*x = (struct nw_x86_fields) {
		.size = 4, .address_size = 8, .selector = NW_X86_PLAIN, .reg = NW_REG_NONE,
		.vvvv = NW_REG_NONE, .base = NW_REG_NONE, .index = NW_REG_NONE,
	};
	shape = parse_opcode(x, code);
	if (x->rex & REX_W)
		x->size = 8;
	x->rm = register_at(x, x->opcode, REX_B);

	if (shape == 'm' || shape == 'r' || shape == 'B' || shape == 'Z') {
		relative = parse_modrm(x, code, shape == 'r');
	} else if (shape == 'a') {
		x->memory = true;
		x->displacement = next_number(x, code, x->address_size);
	}
	x->immediate = next_number(x, code, immediate_bytes(x, shape));
	if (relative)
		x->displacement += address + x->length;
	return shape != 'x' && x->length <= NW_INSN_BYTES;
}
