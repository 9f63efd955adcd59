// SPDX-License-Identifier: GPL-2.0
/* Has libdw run a function's call frame information, and keeps the result in a quick form. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "cfi.h"
#include "lib/alloc.h"

static struct location by_expression(const Dwarf_Op *ops, size_t count)
{
	if (count > UINT8_MAX)
		return (struct location) { .kind = IS_LOST };
	return (struct location) { .kind = BY_EXPRESSION, .nr_ops = count, .ops = ops };
}

static struct location by_register(uint64_t base, uint64_t offset)
{
	if (base >= REG_PC)
		return (struct location) { .kind = IS_LOST };
	return (struct location) { .kind = IS_REGISTER, .base = base, .offset = (int64_t)offset };
}

static struct location find_cfa(Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return (struct location) { .kind = IS_LOST };
	if (count == 1 && ops->atom == DW_OP_bregx)
		return by_register(ops->number, ops->number2);
	return by_expression(ops, count);
}

/* libdw gives the simple kinds as short expressions in @room. */
static struct location find_register(Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return (struct location) { .kind = IS_LOST };
	/* By default libdw takes x86's RBX for lost, though the ABI has it preserved. */
	if (!count)
		return !ops || (number < REG_PC && CALLEE_SAVED >> number & 1) ?
		       by_register(number, 0) : (struct location) { .kind = IS_LOST };
	if (ops != room)
		return by_expression(ops, count);
	if (ops->atom == DW_OP_regx)
		return by_register(ops->number, 0);
	return (struct location) {
		.kind = ops[count - 1].atom == DW_OP_stack_value ? IS_CFA : AT_CFA,
		.offset = count > 1 && ops[1].atom == DW_OP_plus_uconst ?
			  (int64_t)ops[1].number : 0,
	};
}

static bool is_register(const struct location *location, unsigned int base, int64_t offset)
{
	return location->kind == IS_REGISTER && location->base == base &&
	       location->offset == offset;
}

static enum framing x86_framing(const struct location *cfa, const struct location *fp)
{
	/* Expressions: a function that realigns its stack, and a PLT. */
	unsigned int atom = cfa->kind == BY_EXPRESSION ? cfa->ops->atom : 0;

	if (is_register(cfa, REG_FP, 16) || atom == DW_OP_breg0 + REG_FP)
		return FRAMING_OWN;
	if (is_register(cfa, REG_SP, 8) || atom == DW_OP_breg0 + REG_SP)
		return FRAMING_LINK;
	return is_register(fp, REG_FP, 0) ? FRAMING_INHERITED : FRAMING_NONE;
}

/* The CFA is usually given by the stack pointer, so a record shows by its shape. */
static enum framing arm64_framing(const struct location *fp, const struct location *link)
{
	if (fp->kind == AT_CFA && link->kind == AT_CFA && (uint64_t)link->offset - fp->offset == 8)
		return FRAMING_OWN;
	if (!is_register(fp, REG_FP, 0))
		return FRAMING_NONE;
	return is_register(link, REG_LINK, 0) ? FRAMING_LINK : FRAMING_INHERITED;
}

static enum framing framing_of(const struct rule *rule, const struct location *all)
{
	if (all[REG_PC].kind == IS_LOST)
		return FRAMING_FIRST;
	if (rule->is_signal)
		return FRAMING_INHERITED;
	return HAS_LINK_REGISTER ? arm64_framing(&all[REG_FP], &all[REG_PC]) :
				   x86_framing(&rule->cfa, &all[REG_FP]);
}

static bool goes_without_saying(const struct location *location, unsigned int reg)
{
	if (reg == REG_SP)
		return location->kind == IS_CFA && !location->offset;
	/* The return address is in REG_PC, and a call overwrites the link register. */
	return reg != REG_PC && (location->kind == IS_LOST || is_register(location, reg, 0) ||
				 reg == REG_LINK);
}

struct rule *cfi_rule(Dwarf_CFI *cfi, uint64_t address)
{
	struct location all[NR_REGS], saved[NR_REGS];
	struct rule like = { .is_plain = true }, *rule;
	Dwarf_Frame *frame;
	int return_column;

	if (dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	return_column = dwarf_frame_info(frame, NULL, NULL, &like.is_signal);
	like.cfa = find_cfa(frame);
	for (int reg = 0; reg < NR_REGS; reg++) {
		all[reg] = find_register(frame, reg == REG_PC ? return_column : reg);
		all[reg].reg = reg;
		if (goes_without_saying(&all[reg], reg))
			continue;
		saved[like.count++] = all[reg];
		like.is_plain &= all[reg].kind == AT_CFA;
	}
	free(frame);
	like.framing = framing_of(&like, all);
	if (HAS_LINK_REGISTER && like.framing == FRAMING_OWN)
		like.record_offset = (int32_t)all[REG_FP].offset;

	rule = xcalloc(1, sizeof(*rule) + like.count * sizeof(*saved));
	*rule = like;
	memcpy(rule->saved, saved, like.count * sizeof(*saved));
	return rule;
}
