/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NW_X86_PARSE_H
#define NW_X86_PARSE_H

#include "analysis/insn.h"

/* The prefix that selects among the instructions of one opcode. */
enum {
	NW_X86_PLAIN = 1,
	NW_X86_66 = 2,
	NW_X86_F3 = 4,
	NW_X86_F2 = 8,
};

/* Register numbers include their bits from REX or VEX, and are NW_REG_NONE if there is none. */
struct nw_x86_fields {
	u64 immediate;		/* with its sign extended */
	u64 displacement;	/* absolute, if it was relative to the instruction */
	u16 opcode;		/* plus 0x100 after 0f, 0x200 after 0f 38, 0x300 after 0f 3a */
	u8 length;
	u8 size;		/* of the operands, unless the opcode says that they are bytes */
	u8 address_size;
	u8 selector;
	u8 rex;
	u8 modrm;
	u8 reg;
	u8 rm;			/* without ModRM, the register in the opcode's low bits */
	u8 vvvv;
	u8 base;
	u8 index;
	u8 scale;		/* as a shift */
	bool memory;		/* the operand is in memory, and not in @rm */
	bool segment;		/* relative to %fs or %gs */
	bool lock;
	bool vex;		/* or EVEX */
};

bool nw_x86_parse(struct nw_x86_fields *x, const u8 *code, u64 address);

#endif
