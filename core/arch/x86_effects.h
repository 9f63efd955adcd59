/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NW_X86_EFFECTS_H
#define NW_X86_EFFECTS_H

#include "x86_parse.h"

enum {
	/* A bit for each register that the opcode implies. */
	NW_X86_WRITES_FIXED	= 0xffff,
	NW_X86_WRITES_REG	= 1 << 16,
	NW_X86_WRITES_RM	= 1 << 17,
	NW_X86_WRITES_VVVV	= 1 << 18,
	NW_X86_WRITES_FLAGS	= 1 << 19,
	NW_X86_READS_REG	= 1 << 20,
	NW_X86_READS_RM		= 1 << 21,
	NW_X86_READS_AX		= 1 << 22,
	NW_X86_READS_FLAGS	= 1 << 23,
	/* Each implied register but the accumulator depends on its own old value. */
	NW_X86_ADVANCES		= 1 << 24,
};

u32 nw_x86_effects(const struct nw_x86_fields *x);

#endif
