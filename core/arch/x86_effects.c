// SPDX-License-Identifier: GPL-2.0
/* What the x86 instructions that the decoder does not model do to general registers and flags. */
#include "x86_effects.h"

enum {
	AX = 1, CX = 2, DX = 4, BX = 8, SP = 16, BP = 32, SI = 64, DI = 128, R8_TO_R11 = 0xf00,
	REG = NW_X86_WRITES_REG,
	RM = NW_X86_WRITES_RM,
	VVVV = NW_X86_WRITES_VVVV,
	FLAGS = NW_X86_WRITES_FLAGS,
	OF_REG = NW_X86_READS_REG,
	OF_RM = NW_X86_READS_RM,
	OF_AX = NW_X86_READS_AX,
	STRING = NW_X86_ADVANCES,
	REPEAT = NW_X86_F2 | NW_X86_F3,
};

/* The first row that matches counts. An instruction that has none writes nothing. */
static const struct row {
	u16 first, last;	/* opcodes */
	u32 effects;
	u8 modrm_mask, modrm;
	u8 selectors;		/* 0 for any */
} rows[] = {
	{ 0x06c, 0x06d, STRING | DI },				/* ins */
	{ 0x06e, 0x06f, STRING | SI },				/* outs */
	{ 0x08c, 0x08c, RM },					/* mov from a segment */
	{ 0x09e, 0x09e, FLAGS | OF_AX },			/* sahf */
	{ 0x09f, 0x09f, AX | OF_AX | NW_X86_READS_FLAGS },	/* lahf */
	{ 0x0a4, 0x0a5, STRING | SI | DI },			/* movs */
	{ 0x0a6, 0x0a7, STRING | SI | DI | FLAGS },		/* cmps */
	{ 0x0aa, 0x0ab, STRING | DI },				/* stos */
	{ 0x0ac, 0x0ad, STRING | SI | AX },			/* lods */
	{ 0x0ae, 0x0af, STRING | DI | FLAGS },			/* scas */
	{ 0x0c7, 0x0c7, AX },					/* xbegin */
	{ 0x0c8, 0x0c8, SP | BP },				/* enter */
	{ 0x0d7, 0x0d7, AX | OF_AX },				/* xlat */
	{ 0x0db, 0x0db, FLAGS, 0xe0, 0xe0 },			/* fcomi */
	{ 0x0df, 0x0df, AX, 0xff, 0xe0 },			/* fnstsw */
	{ 0x0df, 0x0df, FLAGS, 0xe0, 0xe0 },			/* fcomip */
	{ 0x0e4, 0x0e5, AX },					/* in */
	{ 0x0ec, 0x0ed, AX },					/* in */
	{ 0x0f5, 0x0f5, FLAGS | NW_X86_READS_FLAGS },		/* cmc */
	{ 0x0f6, 0x0f6, AX | FLAGS | OF_RM | OF_AX },		/* mul, div */
	{ 0x0f7, 0x0f7, AX | DX | FLAGS | OF_RM | OF_AX },	/* mul, div */
	{ 0x0f8, 0x0f9, FLAGS },				/* clc, stc */
	{ 0x100, 0x100, RM, 0x30, 0x00 },			/* sldt, str */
	{ 0x100, 0x100, FLAGS, 0x30, 0x20 },			/* verr, verw */
	{ 0x101, 0x101, RM, 0x38, 0x20 },			/* smsw */
	{ 0x101, 0x101, 0, 0xfc, 0xc8 },			/* monitor, mwait, clac, stac */
	{ 0x101, 0x101, AX | DX, 0xff, 0xd0 },			/* xgetbv */
	{ 0x101, 0x101, 0, 0xff, 0xe8 },			/* serialize */
	{ 0x101, 0x101, 0, 0xfc, 0xf8, NW_X86_PLAIN },		/* swapgs, monitorx, mwaitx */
	/* The rest of this group's register forms, which include the calls of a hypervisor. */
	{ 0x101, 0x101, AX | CX | DX | BX | SI | DI | R8_TO_R11 | FLAGS, 0xc0, 0xc0 },
	{ 0x102, 0x103, REG | FLAGS },				/* lar, lsl */
	{ 0x11e, 0x11e, RM, 0xf8, 0xc8, NW_X86_F3 },		/* rdssp */
	{ 0x120, 0x121, RM },					/* mov from %cr, %db */
	{ 0x12c, 0x12d, REG, 0, 0, REPEAT },			/* cvtsd2si */
	{ 0x12e, 0x12f, FLAGS },				/* comisd */
	{ 0x132, 0x133, AX | DX },				/* rdmsr, rdpmc */
	{ 0x137, 0x137, AX | CX | DX | BX | FLAGS },		/* getsec */
	{ 0x150, 0x150, REG },					/* movmskps */
	{ 0x178, 0x179, REG, 0, 0, REPEAT },			/* vcvtsd2usi */
	{ 0x178, 0x178, RM | FLAGS, 0, 0, NW_X86_PLAIN },	/* vmread */
	{ 0x179, 0x179, FLAGS, 0, 0, NW_X86_PLAIN },		/* vmwrite */
	{ 0x17e, 0x17e, RM, 0xc0, 0xc0, NW_X86_PLAIN | NW_X86_66 },	/* movd */
	{ 0x193, 0x193, REG },					/* kmov */
	{ 0x198, 0x199, FLAGS },				/* kortest, ktest */
	{ 0x1a2, 0x1a2, AX | CX | DX | BX },			/* cpuid */
	{ 0x1a4, 0x1a5, RM | FLAGS | OF_RM | OF_REG },		/* shld */
	{ 0x1a6, 0x1a7, AX | CX | SI | DI | FLAGS },		/* VIA's PadLock */
	{ 0x1ac, 0x1ad, RM | FLAGS | OF_RM | OF_REG },		/* shrd */
	{ 0x1ae, 0x1ae, RM, 0xf0, 0xc0, NW_X86_F3 },		/* rdfsbase, rdgsbase */
	{ 0x1ae, 0x1ae, FLAGS, 0xf8, 0xf0, NW_X86_66 | NW_X86_F2 },	/* tpause, umwait */
	{ 0x1b2, 0x1b5, REG },					/* lss, lfs, lgs */
	{ 0x1b8, 0x1bd, REG | FLAGS | OF_RM },			/* popcnt, bsf, bsr */
	{ 0x1c5, 0x1c5, REG },					/* pextrw */
	{ 0x1c7, 0x1c7, RM | FLAGS, 0xf0, 0xf0 },		/* rdrand, rdseed, rdpid */
	{ 0x1c7, 0x1c7, FLAGS, 0x30, 0x30 },			/* vmptrld, vmclear */
	{ 0x1c8, 0x1cf, RM | OF_RM },				/* bswap */
	{ 0x1d7, 0x1d7, REG },					/* pmovmskb */
	{ 0x20e, 0x20f, FLAGS },				/* vtestps */
	{ 0x217, 0x217, FLAGS },				/* ptest */
	{ 0x280, 0x281, FLAGS },				/* invept, invvpid */
	{ 0x2f0, 0x2f1, REG | OF_RM | OF_REG, 0, 0, NW_X86_F2 },	/* crc32 */
	{ 0x2f0, 0x2f0, REG | OF_RM },				/* movbe */
	{ 0x2f1, 0x2f1, RM | OF_REG },				/* movbe */
	{ 0x2f3, 0x2f3, VVVV | FLAGS | OF_RM },			/* blsr, blsmsk, blsi */
	{ 0x2f6, 0x2f6, REG | VVVV | OF_RM, 0, 0, NW_X86_F2 },	/* mulx */
	{ 0x2f2, 0x2f7, REG | FLAGS | OF_RM },			/* andn, bzhi, adcx, shlx */
	{ 0x2f8, 0x2f8, FLAGS },				/* enqcmd */
	{ 0x314, 0x317, RM, 0xc0, 0xc0 },			/* pextr */
	{ 0x360, 0x363, CX | FLAGS },				/* pcmpistri */
	{ 0x3f0, 0x3f0, REG | OF_RM },				/* rorx */
	{}
};

u32 nw_x86_effects(const struct nw_x86_fields *x)
{
	const struct row *row;

	for (row = rows; row->first; row++) {
		if (x->opcode < row->first || x->opcode > row->last ||
		    (x->modrm & row->modrm_mask) != row->modrm ||
		    (row->selectors && !(row->selectors & x->selector)))
			continue;
		return row->effects | (row->effects & STRING && x->selector & REPEAT ? CX : 0);
	}
	return 0;
}
