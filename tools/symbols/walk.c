// SPDX-License-Identifier: GPL-2.0
/*
 * Steps from each frame to its caller by its rule. Code that has none is guessed at, as if it kept
 * frame pointers.
 *
 * A stack is full of return addresses that earlier calls have left, so a wrong step can land on
 * code. But it then soon goes astray. So if a walk does, the frames since its first guess are
 * taken back. Without a guess it is the last, since a rule for assembly code can be wrong too.
 */
#include <string.h>

#include "chain.h"
#include "expression.h"
#include "walk.h"

#define BIT(reg) (1ULL << (reg))

/**
 * struct walk - where it stands
 * @rules: a cache
 * @process: whose stack it is
 * @regs: of the last frame
 * @sp_is_guess: on arm64 a frame record does not tell how large its frame is
 */
struct walk {
	struct rules *rules;
	struct process *process;
	struct registers regs;
	bool sp_is_guess;
};

enum step { STEPPED, AT_FIRST_FRAME, AT_CHAINS_END, ASTRAY };

/* Without the signature of pointer authentication. Where there is none, this is a no-op. */
static uint64_t unsigned_address(uint64_t address)
{
#ifdef __aarch64__
	register uint64_t link __asm__("x30") = address;

	__asm__("hint #7 /* xpaclri */" : "+r"(link));
	address = link;
#endif
	return address;
}

static const struct rule *rule_of(const struct walk *walk, const struct caller *frame)
{
	return frame->mapping ? rules_find(walk->rules, walk->process, frame) : NULL;
}

static bool find_cfa(struct walk *walk, const struct rule *rule, uint64_t *cfa)
{
	struct location location = rule->cfa;

	if (walk->sp_is_guess && rule->record_offset)
		location = (struct location) {
			.kind = IS_REGISTER, .base = REG_FP, .offset = -(int64_t)rule->record_offset
		};
	if (location.kind == BY_EXPRESSION)
		return expression_value(&location, &walk->regs, 0, cfa);
	if (location.kind != IS_REGISTER || !read_register(&walk->regs, location.base, cfa))
		return false;
	*cfa += location.offset;
	return true;
}

static void restore(struct registers *regs, const struct location *location,
		    struct registers *callee, uint64_t cfa)
{
	uint64_t value;

	if (location->kind == AT_CFA || location->kind == IS_CFA)
		set_register(regs, location->reg, cfa + location->offset, location->kind == AT_CFA);
	else if (location->kind == IS_REGISTER && read_register(callee, location->base, &value))
		set_register(regs, location->reg, value, false);
	else if (location->kind == BY_EXPRESSION && expression_value(location, callee, cfa, &value))
		set_register(regs, location->reg, value, !expression_is_value(location));
	else
		regs->known &= ~BIT(location->reg);
}

static __noinline void restore_all(struct registers *regs, const struct rule *rule, uint64_t cfa)
{
	struct registers callee = *regs;

	regs->known &= CALLEE_SAVED;
	set_register(regs, REG_SP, cfa, false);
	for (const struct location *at = rule->saved; at < rule->saved + rule->count; at++)
		restore(regs, at, &callee, cfa);
}

/* The same for a plain rule, which nearly every frame has. */
static void restore_from_frame(struct registers *regs, const struct rule *rule, uint64_t cfa)
{
	const struct location *end = rule->saved + rule->count;
	uint64_t saved = 0;

	regs->values[REG_SP] = cfa;
	for (const struct location *at = rule->saved; at < end; at++) {
		saved |= BIT(at->reg);
		regs->values[at->reg] = cfa + at->offset;
	}
	regs->known = (regs->known & CALLEE_SAVED) | BIT(REG_SP) | saved;
	regs->in_memory = (regs->in_memory & ~BIT(REG_SP)) | saved;
}

static enum step step_by_rule(struct walk *walk, const struct rule *rule)
{
	uint64_t cfa;

	if (rule->framing == FRAMING_FIRST)
		return AT_FIRST_FRAME;
	if (!find_cfa(walk, rule, &cfa))
		return ASTRAY;
	if (rule->is_plain)
		restore_from_frame(&walk->regs, rule, cfa);
	else
		restore_all(&walk->regs, rule, cfa);
	walk->sp_is_guess = false;
	return STEPPED;
}

static void return_to(struct walk *walk, uint64_t pc, uint64_t sp)
{
	set_register(&walk->regs, REG_PC, pc, false);
	set_register(&walk->regs, REG_SP, sp, false);
	walk->sp_is_guess = HAS_LINK_REGISTER;
}

/* Such as a PLT's entry, or a small function in assembly code. */
static bool step_out_of_leaf(struct walk *walk, const struct caller *leaf, uint64_t sp,
			     uint64_t recorded)
{
	struct caller caller;
	uint64_t link;

	if (HAS_LINK_REGISTER ? !read_register(&walk->regs, REG_LINK, &link) :
	    !read_stack(&walk->regs, sp, &link))
		return false;
	caller = caller_at(walk->process, leaf, unsigned_address(link), false);
	/* A JIT's frame can have a return address on top, which a callee has left there. */
	if (HAS_LINK_REGISTER ? !link_is_caller(walk->process, leaf, &caller, recorded) :
	    !symtab_has_cfi(leaf->mapping->image->symtab) || !rule_of(walk, &caller))
		return false;
	walk->regs.known &= CALLEE_SAVED;
	return_to(walk, link, HAS_LINK_REGISTER ? sp : sp + sizeof(link));
	return true;
}

static enum step step_by_guess(struct walk *walk, const struct caller *frame, uint64_t sp)
{
	struct registers *regs = &walk->regs;
	uint64_t fp = 0, recorded = 0;
	bool has_fp = read_register(regs, REG_FP, &fp);
	/* On arm64, Go has only the return address within its frame. */
	bool has_record = has_fp && fp + (HAS_LINK_REGISTER ? sizeof(fp) : 0) >= sp &&
			  read_stack(regs, fp + sizeof(fp), &recorded);

	if (frame->is_pc && step_out_of_leaf(walk, frame, sp, unsigned_address(recorded))) {
		regs->ran_out = false;
		return STEPPED;
	}
	if (has_fp && (!fp || (has_record && !recorded)))
		return AT_CHAINS_END;
	if (!has_record)
		return ASTRAY;
	regs->known = 0;
	set_register(regs, REG_FP, fp, true);
	return_to(walk, recorded, fp + 2 * sizeof(fp));
	return STEPPED;
}

/* Stacks grow down, but a signal's handler can have one of its own. */
static bool find_caller(struct walk *walk, struct caller *frame, bool is_signal, uint64_t *sp)
{
	uint64_t pc, callees_sp = *sp;

	if (!read_register(&walk->regs, REG_SP, sp) ||
	    (!is_signal && *sp - callees_sp > MAX_FRAME_BYTES) ||
	    !read_register(&walk->regs, REG_PC, &pc))
		return false;
	frame[1] = caller_at(walk->process, frame, unsigned_address(pc), is_signal);
	set_register(&walk->regs, REG_PC, frame[1].address, false);
	return frame[1].mapping && (*sp != callees_sp || frame->is_pc);
}

/* A rule can end with a system call, as that for the return from a signal does. */
static const struct rule *rule_before(const struct walk *walk, const struct caller *frame)
{
	struct caller before = caller_at(walk->process, frame, frame->address, false);
	const struct rule *rule = rule_of(walk, &before);

	return rule && rule->is_signal ? rule : NULL;
}

/* A coroutine returns to the first instruction of a function that never called it. */
static bool begins_function(const struct walk *walk, struct caller *frame)
{
	struct caller at = caller_at(walk->process, frame, frame->address, true);
	const struct rule *rule = rule_of(walk, &at);

	if (!rule || (rule->framing != FRAMING_LINK && rule->framing != FRAMING_FIRST))
		return false;
	*frame = at;
	return true;
}

static void begin(struct walk *walk, const struct stack_copy *copy, uint64_t pc)
{
	struct registers *regs = &walk->regs;

	regs->copy = copy;
	regs->known = 0;
	regs->in_memory = 0;
	regs->ran_out = false;
	walk->sp_is_guess = false;
	if (copy->parts->flags & NMIWATCH_STACK_REST) {
		set_register(regs, REG_FP, copy->parts->start, false);
		return_to(walk, pc, copy->parts->start);
	} else {
		memcpy(regs->values, copy->registers, REG_PC * sizeof(*regs->values));
		regs->values[REG_PC] = pc;
		regs->known = BIT(NR_REGS) - 1;
	}
}

void walk_copy(struct rules *rules, struct process *process, const struct stack_copy *copy,
	       struct callers *callers, size_t max, uint64_t *sps)
{
	size_t given = callers->count, count = given, sure = 0;
	struct walk walk;
	enum step step;
	uint64_t sp;

	walk.rules = rules;
	walk.process = process;
	begin(&walk, copy, callers->list[count - 1].address);
	for (sp = walk.regs.values[REG_SP];; sps[count++] = sp) {
		struct caller *frame = &callers->list[count - 1];
		const struct rule *rule = rules_find(rules, process, frame);
		bool is_signal;

		if (!rule && !sure && !frame->is_pc && begins_function(&walk, frame)) {
			step = AT_FIRST_FRAME;
			break;
		}
		if (!rule && frame->is_pc)
			rule = rule_before(&walk, frame);
		is_signal = rule && rule->is_signal;
		/* A handler returns to the first instruction of what ends the signal. */
		frame->is_pc |= is_signal;
		sure = sure ?: rule ? 0 : count;
		step = rule ? step_by_rule(&walk, rule) : step_by_guess(&walk, frame, sp);
		if (step != STEPPED || count >= max)
			break;
		if (!find_caller(&walk, frame, is_signal, &sp)) {
			step = ASTRAY;
			break;
		}
	}
	callers->end = step == AT_FIRST_FRAME ? END_FIRST_FRAME :
		       step == AT_CHAINS_END ? END_UNSURE :
		       step == STEPPED || walk.regs.ran_out ? END_TRUNCATED : END_MISSING;
	if (callers->end == END_MISSING)
		count = sure ?: count - (count > given);
	callers->count = count;
}
