// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64: a cache of ORC's rules, since the kernel searches its tables anew for every frame.
 *
 * The tables are not exported, and their format changes. So a rule is learnt by having the unwinder
 * take one step on a made-up stack, whose every word says where it lies. Only the core kernel's
 * are kept, which never change. Whatever is not a plain call is left to the unwinder.
 *
 * A word counts as a return address only if the unwinder has given it as one before. That keeps out
 * the trampolines of tracers, which only it can see through.
 *
 * All CPUs share the cache, in any context. An entry is one word, and true whoever wrote it.
 */
#include <linux/sched/task.h>

#include "arch/unwind.h"
#include "x86_orc.h"

#define CACHE_BITS	12
#define RULER_BYTES	4096

/* Indexes. Registers that are being popped begin below sp. What counts from bp is between words. */
#define RULER_SP	(2 * sizeof(struct pt_regs) / sizeof(u32))
#define RULER_BP	(RULER_BYTES / 2 / sizeof(u32) + 1)

/* How far below its caller's stack pointer a function may have saved the frame pointer. */
#define MAX_BP_BYTES	(U8_MAX * sizeof(long))

enum rule_kind {
	RULE_OTHER,
	RULE_END,	/* there is no caller */
	RULE_ENTRY,	/* registers were saved, with their cs at sp + offset */
	RULE_FROM_SP,	/* the caller's stack pointer is sp + offset */
	RULE_FROM_BP,	/* it is bp + offset */
};

/**
 * union rule - how to get from one instruction to its function's caller
 * @address: of the instruction
 * @kind: an enum rule_kind
 * @bp_words: how far below the caller's stack pointer its bp is saved; zero if it is not
 * @offset: see the kinds
 * @whole: all of those
 */
union rule {
	struct {
		s32 address;
		u8 kind;
		u8 bp_words;
		s16 offset;
	};
	u64 whole;
};

/* There is no end of the first, and they must not displace the second. */
static u64 at_interrupts[1 << CACHE_BITS];
static u64 at_returns[1 << CACHE_BITS];

static u32 ruler[RULER_BYTES / sizeof(u32)] __aligned(sizeof(long)) __read_mostly;

void nw_orc_setup(void)
{
	union rule stray = { .address = 1 };

	for (unsigned int i = 0; i < ARRAY_SIZE(ruler); i++)
		ruler[i] = i * sizeof(u32);
	/* Or a word of zero would find itself there. This address belongs in another entry. */
	at_returns[0] = stray.whole;
}

static __always_inline u64 *entry_in(u64 *cache, unsigned long address)
{
	return &cache[(address ^ address >> CACHE_BITS) % (1 << CACHE_BITS)];
}

static __always_inline union rule look_up(u64 *cache, unsigned long address)
{
	return (union rule) { .whole = READ_ONCE(*entry_in(cache, address)) };
}

static bool is_in_core_kernel(unsigned long address)
{
	return address >= __START_KERNEL_map && address < MODULES_VADDR;
}

static union rule measure(unsigned long address, bool interrupted)
{
	unsigned long sp = (unsigned long)&ruler[RULER_SP], bp = (unsigned long)&ruler[RULER_BP];
	struct unwind_state state = {
		.stack_info = { STACK_TYPE_TASK, (void *)ruler, (void *)ruler + sizeof(ruler) },
		/* It warns only of the current task's first error. */
		.task = &init_task,
		.error = current == &init_task,
		.signal = interrupted,
		.ip = address,
		.sp = sp,
		.bp = bp,
	};
	union rule rule = { .address = address, .kind = RULE_OTHER };
	unsigned long base, bp_bytes;

	if (!unwind_next_frame(&state)) {
		rule.kind = unwind_error(&state) ? RULE_OTHER : RULE_END;
		return rule;
	}
	if (state.regs) {
		rule.offset = (unsigned long)&state.regs->cs - sp;
		if (IS_ALIGNED(rule.offset, sizeof(long)))
			rule.kind = RULE_ENTRY;
		return rule;
	}
	bp_bytes = state.bp == bp ? 0 : state.sp - (unsigned long)ruler - (u32)state.bp;
	if (state.signal || bp_bytes > MAX_BP_BYTES || !IS_ALIGNED(bp_bytes, sizeof(long)) ||
	    (!bp_bytes && state.bp != bp))
		return rule;
	base = IS_ALIGNED(state.sp, sizeof(long)) ? sp : bp;
	rule.kind = base == sp ? RULE_FROM_SP : RULE_FROM_BP;
	rule.offset = state.sp - base;
	rule.bp_words = bp_bytes / sizeof(long);
	return rule;
}

static noinline union rule learn(u64 *cache, unsigned long address)
{
	union rule rule = { .kind = RULE_OTHER };

	if (is_in_core_kernel(address)) {
		rule = measure(address, cache == at_interrupts);
		WRITE_ONCE(*entry_in(cache, address), rule.whole);
	}
	return rule;
}

void nw_orc_learn(unsigned long address)
{
	if (look_up(at_returns, address).address != address)
		learn(at_returns, address);
}

static __always_inline unsigned long word_at(unsigned long address)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)address);
}

/* A frame, the rule for its instruction, and the stack that it is on. */
struct place {
	union rule rule;
	unsigned long sp, bp;
	unsigned long begin, end;
};

static __always_inline union rule rule_at_interrupt(unsigned long address)
{
	union rule rule = look_up(at_interrupts, address);

	return likely(rule.address == address) ? rule : learn(at_interrupts, address);
}

/* Returns where the next frame goes. */
static __always_inline u64 *follow_calls(struct place *at, u64 *to, const u64 *end)
{
	u64 whole = at->rule.whole;

	for (; to < end; to++) {
		union rule rule = { .whole = whole }, next;
		unsigned long sp, caller;

		if (rule.kind == RULE_FROM_SP)
			sp = at->sp + rule.offset;
		else if (rule.kind == RULE_FROM_BP)
			sp = at->bp + rule.offset;
		else
			break;
		if (sp <= at->sp || sp > at->end)
			break;
		caller = word_at(sp - sizeof(long));
		next = look_up(at_returns, caller);
		if (next.address != caller)
			break;
		if (rule.bp_words)
			at->bp = word_at(sp - rule.bp_words * sizeof(long));
		at->sp = sp;
		whole = next.whole;
		/* Or the compiler takes it apart at once, and runs out of registers. */
		OPTIMIZER_HIDE_VAR(whole);
		*to = nw_frame(NMIWATCH_FRAME_RETURN, caller);
	}
	at->rule.whole = whole;
	return to;
}

static __always_inline bool is_on_stack(const struct place *at)
{
	return at->sp >= at->begin + MAX_BP_BYTES && at->sp <= at->end;
}

static __always_inline bool is_outermost(const struct place *at)
{
	unsigned long cs = at->sp + at->rule.offset;

	if (at->rule.kind == RULE_ENTRY)
		return cs < at->end && word_at(cs) & SEGMENT_RPL_MASK;
	return at->rule.kind == RULE_END;
}

unsigned int nw_orc_unwind(u64 *frames, unsigned int max, const struct pt_regs *regs)
{
	struct place at = { .rule = rule_at_interrupt(regs->ip) };
	u64 *to = frames;

	at.sp = regs->sp;
	at.bp = regs->bp;
	at.begin = (unsigned long)current->stack;
	at.end = at.begin + THREAD_SIZE;
	*to++ = nw_frame(NMIWATCH_FRAME_PC, regs->ip);
	if (!is_on_stack(&at))
		return at.rule.kind == RULE_END;
	to = follow_calls(&at, to, frames + max);
	return is_outermost(&at) ? to - frames : 0;
}

unsigned int nw_orc_skip(struct unwind_state *state, u64 *frames, unsigned int max)
{
	struct place at = {
		.rule = state->signal ? rule_at_interrupt(state->ip) :
					look_up(at_returns, state->ip),
		.sp = state->sp,
		.bp = state->bp,
		.begin = (unsigned long)state->stack_info.begin,
		.end = (unsigned long)state->stack_info.end,
	};
	unsigned int count;

	if (at.rule.address != state->ip || !is_on_stack(&at))
		return 0;
	count = follow_calls(&at, frames, frames + max) - frames;
	if (is_outermost(&at)) {
		state->stack_info.type = STACK_TYPE_UNKNOWN;
	} else if (count) {
		state->ip = at.rule.address;
		state->sp = at.sp;
		state->bp = at.bp;
		state->signal = false;
		state->regs = NULL;
		state->prev_regs = NULL;
	}
	return count;
}
