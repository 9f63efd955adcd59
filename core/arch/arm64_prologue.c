// SPDX-License-Identifier: GPL-2.0
/* arm64: what a function's code says of its calls and its frame. */
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <asm/insn-def.h>

#include "arch/prologue.h"
#include "arch/inspect.h"

#define REG_FP		29
#define REG_SP		31
#define NO_REG		32

#define BR_X16		0xd61f0200

/* How much of a function is searched. Even after an early exit, its prologue comes sooner. */
#define SEARCH_BYTES	SZ_4K

/* Zero, which is no instruction, if it cannot be read. */
static u32 instruction_at(struct nw_scan *code, unsigned long address)
{
	__le32 word;

	if (--code->budget < 0 || address % AARCH64_INSN_SIZE || address < PAGE_OFFSET)
		return 0;
	if ((address & PAGE_MASK) != code->page && !nw_is_ram(address))
		return 0;
	code->page = address & PAGE_MASK;
	return copy_from_kernel_nofault(&word, (void *)address, sizeof(word)) ? 0 :
	       le32_to_cpu(word);
}

static bool is_bl(u32 insn)
{
	return (insn & 0xfc000000) == 0x94000000;
}

static bool is_b(u32 insn)
{
	return (insn & 0xfc000000) == 0x14000000;
}

static bool is_blr(u32 insn)
{
	return (insn & 0xfffffc1f) == 0xd63f0000;
}

static bool is_br(u32 insn)
{
	return (insn & 0xfffffc1f) == 0xd61f0000;
}

/* B and BL, CBZ and TBZ, B.cond, and those through a register. */
static bool is_branch(u32 insn)
{
	return (insn & 0x7c000000) == 0x14000000 || (insn & 0x7c000000) == 0x34000000 ||
	       (insn & 0xff000000) == 0x54000000 || (insn & 0xfe000000) == 0xd6000000;
}

static unsigned int rd(u32 insn)
{
	return insn & 31;
}

static unsigned int rn(u32 insn)
{
	return insn >> 5 & 31;
}

/* That of an ADD or SUB. */
static u32 immediate(u32 insn)
{
	return (insn >> 10 & 0xfff) << (insn & BIT(22) ? 12 : 0);
}

/* Of the B or BL at @pc. A module reaches what is far away through ADRP, ADD and BR. */
static unsigned long target_of(struct nw_scan *code, unsigned long pc, u32 insn)
{
	unsigned long target = pc + AARCH64_INSN_SIZE * sign_extend64(insn, 25);
	u32 adrp = instruction_at(code, target);
	long pages = sign_extend64((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 20);

	if ((adrp & 0x9f00001f) != 0x90000010 || instruction_at(code, target + 8) != BR_X16)
		return target;
	return ALIGN_DOWN(target, SZ_4K) + pages * SZ_4K +
	       immediate(instruction_at(code, target + 4));
}

enum nw_call nw_call_before(struct nw_scan *code, unsigned long lr, unsigned long *target)
{
	u32 insn = instruction_at(code, lr - AARCH64_INSN_SIZE);

	if (!is_bl(insn))
		return is_blr(insn) ? NW_INDIRECT_CALL : insn ? NW_NO_CALL : NW_NO_CODE;
	*target = target_of(code, lr - AARCH64_INSN_SIZE, insn);
	return NW_DIRECT_CALL;
}

static u64 bit_of(unsigned long depth)
{
	unsigned long word = (depth - 1) / 8;

	return word < BITS_PER_LONG_LONG ? BIT_ULL(word) : 0;
}

bool nw_prologue_writes(const struct nw_prologue *function, unsigned long depth)
{
	return function->written & bit_of(depth);
}

static bool loads_canary(u32 insn)
{
#ifdef CONFIG_STACKPROTECTOR_PER_TASK
	u32 word = offsetof(struct task_struct, stack_canary) / sizeof(long);

	return (insn & 0xfffffc00) == (0xf9400000 | word << 10);
#else
	return false;
#endif
}

/* Follows an STR or STP of whole registers. Returns the depth of the first, or zero. */
static long follow_store(struct nw_prologue *function, u32 insn)
{
	bool pair = (insn & 0xff400000) == 0xa9000000;
	bool moves_base = pair && insn & BIT(23);
	long depth;

	if (rn(insn) == REG_SP)
		depth = function->depth;
	else if (rn(insn) == REG_FP && function->record)
		depth = function->record;
	else
		return 0;

	if (pair) {
		depth -= 8 * sign_extend64(insn >> 15, 6);
	} else if ((insn & 0xffc00000) == 0xf9000000) {
		depth -= 8 * (insn >> 10 & 0xfff);
	} else if ((insn & 0xffe00400) == 0xf8000000 || (insn & 0xffe00c00) == 0xf8000c00) {
		depth -= sign_extend64(insn >> 12, 8);
		moves_base = insn & BIT(10);
	} else {
		return 0;
	}
	if (moves_base && rn(insn) == REG_SP)
		function->depth = depth;
	function->written |= bit_of(depth) | (pair ? bit_of(depth - 8) : 0);
	return depth;
}

/* The prologue is the run of instructions, with no branch in it, that points x29 into the stack. */
void nw_read_prologue(struct nw_scan *code, struct nw_prologue *function)
{
	unsigned int task_reg = NO_REG, canary_reg = NO_REG;

	*function = (struct nw_prologue) { function->start, function->size };
	for (u32 at = 0; at < min_t(u32, function->size, SEARCH_BYTES); at += AARCH64_INSN_SIZE) {
		u32 insn = instruction_at(code, function->start + at);
		long stored = follow_store(function, insn);

		if (is_branch(insn) && function->record)
			return;
		if (is_branch(insn)) {
			*function = (struct nw_prologue) { function->start, function->size };
		} else if ((insn & 0xff8003ff) == 0xd10003ff) {		/* sub sp, sp, #N */
			function->depth += immediate(insn);
		} else if ((insn & 0xff8003ff) == 0x910003fd) {		/* add x29, sp, #N */
			function->record = function->depth - immediate(insn);
		} else if ((insn & 0xffffffe0) == 0xd5384100) {		/* mrs xN, sp_el0 */
			task_reg = rd(insn);
		} else if (loads_canary(insn) && rn(insn) == task_reg) {
			canary_reg = rd(insn);
		} else if (rd(insn) == canary_reg) {
			function->canary = max(stored, 0L);
			canary_reg = NO_REG;
		}
	}
}

bool nw_has_variable_frame(struct nw_scan *code, const struct nw_prologue *function)
{
	for (u32 at = 0; at < min_t(u32, function->size, SEARCH_BYTES); at += AARCH64_INSN_SIZE) {
		u32 insn = instruction_at(code, function->start + at);

		/* sub sp, sp, xN; or an ADD or SUB that sets sp from another register. */
		if ((insn & 0xffe003ff) == 0xcb2003ff ||
		    ((insn & 0xbf80001f) == 0x9100001f && rn(insn) != REG_SP))
			return true;
	}
	return false;
}

bool nw_calls_directly(struct nw_scan *code, const struct nw_prologue *function,
		       unsigned long target)
{
	for (u32 at = 0; at < min_t(u32, function->size, SEARCH_BYTES); at += AARCH64_INSN_SIZE) {
		u32 insn = instruction_at(code, function->start + at);

		if (is_bl(insn) && target_of(code, function->start + at, insn) == target)
			return true;
	}
	return false;
}

/* How many instructions ahead it may go, if it is a B, a CBZ or B.cond, or a TBZ. */
static long distance_of(u32 insn)
{
	if (is_b(insn))
		return sign_extend64(insn, 25);
	if ((insn & 0x7e000000) == 0x34000000 || (insn & 0xff000000) == 0x54000000)
		return sign_extend64(insn >> 5, 18);
	return (insn & 0x7e000000) == 0x36000000 ? sign_extend64(insn >> 5, 13) : 0;
}

bool nw_has_loop_over(struct nw_scan *code, const struct nw_prologue *function, unsigned long first,
		      unsigned long last)
{
	unsigned long end = min(function->start + function->size, last + SEARCH_BYTES);

	for (unsigned long pc = last; pc < end; pc += AARCH64_INSN_SIZE) {
		if (pc + AARCH64_INSN_SIZE * distance_of(instruction_at(code, pc)) < first)
			return true;
	}
	return false;
}

bool nw_next_tail_call(struct nw_scan *code, const struct nw_prologue *function, u32 *offset,
		       unsigned long *target)
{
	while (*offset < min_t(u32, function->size, SEARCH_BYTES)) {
		unsigned long pc = function->start + *offset;
		u32 insn = instruction_at(code, pc);

		*offset += AARCH64_INSN_SIZE;
		*target = is_b(insn) ? target_of(code, pc, insn) : 0;
		if (is_br(insn) || (*target && *target - function->start >= function->size))
			return true;
	}
	return false;
}
