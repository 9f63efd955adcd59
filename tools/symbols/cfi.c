// SPDX-License-Identifier: GPL-2.0
/* Asks libdw where a function keeps its caller's frame pointer and return address. */
#include <dwarf.h>
#include <stdlib.h>

#include "cfi.h"

/* DWARF's numbers for registers. */
enum { X86_FP = 6, X86_SP = 7, X86_RETURN = 16, ARM64_FP = 29, ARM64_LINK = 30 };

/* Where the caller's value of a register is. @offset counts from the frame's address. */
struct reg_location {
	enum { LOST, UNTOUCHED, SAVED, ELSEWHERE } kind;
	int64_t offset;
};

static struct reg_location find_register(Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return (struct reg_location) { ELSEWHERE, 0 };
	if (!count)
		return (struct reg_location) { ops ? LOST : UNTOUCHED, 0 };
	if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		return (struct reg_location) { SAVED, (int64_t)ops[1].number };
	return (struct reg_location) { ELSEWHERE, 0 };
}

static enum framing x86_framing(Dwarf_Frame *frame)
{
	Dwarf_Op *cfa;
	size_t count;

	if (find_register(frame, X86_RETURN).kind == LOST ||
	    dwarf_frame_cfa(frame, &cfa, &count) || !count)
		return FRAMING_NONE;
	/* Expressions: a function that realigns its stack, and a PLT. */
	if (cfa->atom == DW_OP_breg0 + X86_FP)
		return FRAMING_OWN;
	if (cfa->atom == DW_OP_breg0 + X86_SP)
		return FRAMING_LINK;

	if (cfa->atom == DW_OP_bregx && cfa->number == X86_FP && cfa->number2 == 16)
		return FRAMING_OWN;
	if (cfa->atom == DW_OP_bregx && cfa->number == X86_SP && cfa->number2 == 8)
		return FRAMING_LINK;
	return find_register(frame, X86_FP).kind == UNTOUCHED ? FRAMING_INHERITED : FRAMING_NONE;
}

/* The frame's address is usually given by the stack pointer, so a record shows by its shape. */
static enum framing arm64_framing(Dwarf_Frame *frame)
{
	struct reg_location fp = find_register(frame, ARM64_FP);
	struct reg_location link = find_register(frame, ARM64_LINK);

	if (fp.kind == SAVED && link.kind == SAVED && (uint64_t)link.offset - fp.offset == 8)
		return FRAMING_OWN;
	if (fp.kind != UNTOUCHED || link.kind == LOST)
		return FRAMING_NONE;
	return link.kind == UNTOUCHED ? FRAMING_LINK : FRAMING_INHERITED;
}

enum framing cfi_framing(Dwarf_CFI *cfi, unsigned int machine, uint64_t address)
{
	enum framing framing = FRAMING_UNKNOWN;
	bool in_signal = false;
	Dwarf_Frame *frame;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return FRAMING_UNKNOWN;
	dwarf_frame_info(frame, NULL, NULL, &in_signal);
	if (in_signal)
		framing = FRAMING_INHERITED;
	else if (machine == EM_X86_64)
		framing = x86_framing(frame);
	else if (machine == EM_AARCH64)
		framing = arm64_framing(frame);
	free(frame);
	return framing;
}
