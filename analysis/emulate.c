// SPDX-License-Identifier: GPL-2.0
/* The steps of one instruction, on paper. */
#include "emulate.h"

/* An interrupt's stack has no known bounds, but what its code uses is near. */
#define NEAR_STACK_BYTES	2048ULL

/* No object is larger, so a larger number that is added to an unknown is no offset. */
#define MAX_OFFSET		0x10000

void nw_forget(struct nw_emulator *emulator, struct nw_paper *state, u32 keep)
{
	for (unsigned int i = 0; i < NW_REGS; i++) {
		if (i >= NW_REG_FLAGS || !(keep & 1U << i))
			state->regs[i] = nw_unknown(emulator, 0);
	}
}

static void substitute(struct nw_value *value, u32 unknown, u64 number)
{
	if (value->unknown == unknown)
		*value = nw_known(value->number + number);
}

void nw_learn(struct nw_paper *state, struct nw_value value, u64 number)
{
	if (!value.unknown)
		return;
	number -= value.number;
	for (unsigned int i = 0; i < NW_REGS; i++)
		substitute(&state->regs[i], value.unknown, number);
	for (unsigned int i = 0; i < NW_MAX_SPILLS; i++)
		substitute(&state->spills[i].value, value.unknown, number);
	for (unsigned int i = 0; i < NW_MAX_CLAIMS; i++)
		substitute(&state->claims[i].address, value.unknown, number);
}

static u64 cut(u64 number, unsigned int size)
{
	return size < 8 ? number & ((1ULL << size * 8) - 1) : number;
}

static s64 extend(u64 number, unsigned int size)
{
	unsigned int spare = (64 - size * 8) % 64;

	return (s64)(number << spare) >> spare;
}

static u64 compare(u64 a, u64 b, unsigned int size)
{
	bool negative = extend(a - b, size) < 0, less = extend(a, size) < extend(b, size);

	return (cut(a - b, size) ? 0 : NW_FLAG_ZERO) | (negative ? NW_FLAG_NEGATIVE : 0) |
	       (cut(a, size) < cut(b, size) ? NW_FLAG_BELOW : 0) |
	       (negative != less ? NW_FLAG_OVERFLOW : 0);
}

static bool meets(u64 flags, u64 condition)
{
	bool less = !(flags & NW_FLAG_NEGATIVE) != !(flags & NW_FLAG_OVERFLOW);
	const bool met[] = {
		[NW_IF_EQUAL / 2] = flags & NW_FLAG_ZERO,
		[NW_IF_BELOW / 2] = flags & NW_FLAG_BELOW,
		[NW_IF_NOT_ABOVE / 2] = flags & (NW_FLAG_BELOW | NW_FLAG_ZERO),
		[NW_IF_LESS / 2] = less,
		[NW_IF_NOT_GREATER / 2] = less || flags & NW_FLAG_ZERO,
		[NW_IF_NEGATIVE / 2] = flags & NW_FLAG_NEGATIVE,
		[NW_IF_OVERFLOW / 2] = flags & NW_FLAG_OVERFLOW,
	};

	return condition / 2 < sizeof(met) && met[condition / 2] != condition % 2;
}

static u64 compute(const struct nw_step *step, u64 a, u64 b)
{
	unsigned int shift = b % (step->size * 8ULL);

	switch (step->op) {
	case NW_OP_ADD:
		return a + b;
	case NW_OP_SUBTRACT:
		return a - b;
	case NW_OP_MULTIPLY:
		return a * b;
	case NW_OP_AND:
		return a & b;
	case NW_OP_OR:
		return a | b;
	case NW_OP_XOR:
		return a ^ b;
	case NW_OP_SHIFT_LEFT:
		return a << shift;
	case NW_OP_SHIFT_RIGHT:
		return cut(a, step->size) >> shift;
	case NW_OP_SHIFT_SIGNED:
		return extend(a, step->size) >> shift;
	case NW_OP_EXTEND:
		return extend(a, b % 8);
	case NW_OP_COMPARE:
		return compare(a, b, step->size);
	case NW_OP_CONDITION:
		return meets(a, b);
	default:
		return b;
	}
}

static void note_gap(struct nw_emulator *emulator, struct nw_value a, struct nw_value b,
		     unsigned int size)
{
	/* The shorter way round: a counter can run down to -1. */
	u64 up = cut(b.number - a.number, size), down = cut(a.number - b.number, size);
	u64 gap = a.unknown || b.unknown ? 0 : up < down ? up : down;

	if (gap < emulator->gap)
		emulator->gap = gap;
}

static struct nw_value evaluate(struct nw_emulator *emulator, const struct nw_paper *state,
				const struct nw_step *step)
{
	struct nw_value a = nw_operand_a(state, step), b = nw_operand_b(state, step);
	u32 from = a.from | b.from;
	bool offsets;

	if (step->op == NW_OP_XOR && step->a == step->b && step->a != NW_REG_NONE)
		return nw_known(0);
	if (step->op == NW_OP_CLOCK)
		return nw_unknown(emulator, NW_FROM_CLOCK);
	if (step->op == NW_OP_MOVE_IF && !a.unknown) {
		b = a.number ? b : state->regs[step->to];
		from = a.from | b.from;
	} else if (step->op == NW_OP_MOVE_IF || step->op == NW_OP_OTHER) {
		return nw_unknown(emulator, from);
	}
	if (step->op == NW_OP_COMPARE && from & NW_FROM_LAP)
		note_gap(emulator, a, b, step->size);
	if (step->op == NW_OP_AND && !b.unknown && b.number == 1)
		from |= NW_FROM_BIT_0;
	if (!a.unknown && !b.unknown)
		return (struct nw_value) { cut(compute(step, a.number, b.number), step->size), 0,
					   from };

	offsets = step->op == NW_OP_MOVE || step->op == NW_OP_MOVE_IF ||
		  (step->op == NW_OP_ADD && !(a.unknown && b.unknown)) ||
		  (step->op == NW_OP_SUBTRACT && !b.unknown);
	if (!offsets || step->size < 8)
		return nw_unknown(emulator, from);
	return (struct nw_value) { compute(step, a.number, b.number), b.unknown ?: a.unknown,
				   from };
}

static bool is_on_stack(const struct nw_emulator *emulator, u64 address)
{
	return nw_is_in(emulator->stack, address) ||
	       address - emulator->floor + NEAR_STACK_BYTES < 2 * NEAR_STACK_BYTES;
}

static struct nw_spill *spill_at(struct nw_paper *state, u64 address)
{
	for (unsigned int i = 0; i < state->nr_spills && i < NW_MAX_SPILLS; i++) {
		if (state->spills[i].address == address)
			return &state->spills[i];
	}
	return NULL;
}

static struct nw_word *word_at(struct nw_emulator *emulator, u64 address, unsigned int size)
{
	for (struct nw_word *word = emulator->words; word < emulator->words + emulator->nr_words;
	     word++) {
		if (nw_overlap(word->address, word->size, address, size))
			return word;
	}
	return NULL;
}

/* Returns what a value that is read there comes from. */
static u32 note_load(struct nw_emulator *emulator, u64 address, unsigned int size, u64 number)
{
	struct nw_word *word = word_at(emulator, address, size);

	if (!word) {
		if (!emulator->adds_words)
			return 0;
		if (emulator->nr_words == NW_MAX_WORDS)
			return NW_FROM_OUTSIDE;
		word = &emulator->words[emulator->nr_words++];
		*word = (struct nw_word) { address, number, size };
	}
	word->loads += word->loads < 255;
	return word->written ? NW_FROM_LAP : 1U << (word - emulator->words);
}

struct nw_value nw_load(struct nw_emulator *emulator, struct nw_paper *state,
			struct nw_value address, unsigned int size)
{
	u32 varies = address.from & NW_FROM_LAP;
	const struct nw_spill *spill;
	u64 at = address.number, number;

	if (address.unknown)
		return nw_unknown(emulator, varies | NW_FROM_OUTSIDE | NW_FROM_UNSEEN);
	if (at == emulator->code->ops->jiffies)
		return nw_unknown(emulator, NW_FROM_CLOCK);
	if (is_on_stack(emulator, at)) {
		spill = spill_at(state, at);
		if (spill && !spill->value.unknown)
			return (struct nw_value) { cut(spill->value.number, size), 0,
						   spill->value.from };
		if (spill)
			return size == 8 ? spill->value : nw_unknown(emulator, spill->value.from);
		if (emulator->floor - at - 1 < NEAR_STACK_BYTES)
			return nw_unknown(emulator, NW_FROM_OUTSIDE);
	}
	if (!nw_read_number(emulator->code, &number, at, size))
		return nw_unknown(emulator, varies | NW_FROM_OUTSIDE);
	if (varies)
		emulator->cursor = nw_mix(emulator->cursor, at);
	return (struct nw_value) { number, 0, varies ?: note_load(emulator, at, size, number) };
}

static struct nw_claim *claim_on(struct nw_paper *state, struct nw_value address, unsigned int size)
{
	for (unsigned int i = 0; i < state->nr_claims && i < NW_MAX_CLAIMS; i++) {
		struct nw_value claimed = state->claims[i].address;

		if (claimed.unknown == address.unknown &&
		    nw_overlap(claimed.number, sizeof(u32), address.number, size))
			return &state->claims[i];
	}
	return NULL;
}

/* NULL if there is no room. Most atomic updates are no locks, and are soon dropped. */
static struct nw_claim *spare_claim(struct nw_paper *state)
{
	struct nw_claim *claim, *spare = NULL;

	if (state->nr_claims < NW_MAX_CLAIMS)
		return &state->claims[state->nr_claims++];
	for (claim = state->claims; claim < state->claims + NW_MAX_CLAIMS; claim++) {
		if (claim->dropped)
			return claim;
		if (claim->address.unknown)
			spare = claim;
	}
	if (!spare)
		state->nr_claims = NW_MAX_CLAIMS + 1;
	return spare;
}

void nw_claim(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value address,
	      bool tentative)
{
	struct nw_word *word = address.unknown ? NULL : word_at(emulator, address.number, 1);
	struct nw_claim *claim = claim_on(state, address, 1);

	if (word)
		word->claimed = true;
	if (claim)
		tentative = false;
	else
		claim = spare_claim(state);
	if (claim)
		*claim = (struct nw_claim) { address, tentative };
}

/* Where there is no room for all, an unlock counts for more than another write. */
void nw_add_write(struct nw_emulator *emulator, struct nw_value address, unsigned int size,
		  enum nw_write_kind kind)
{
	struct nw_outlook *outlook = emulator->outlook;
	struct nw_write *write, *spare = NULL;

	if (!outlook)
		return;
	if (address.unknown && kind <= NW_WRITE_CHANGE && !emulator->notes_strays)
		return;
	if (address.unknown && address.number >= MAX_OFFSET)
		address.number = 0;
	for (write = outlook->writes; write < outlook->writes + outlook->nr_writes; write++) {
		if (write->address == address.number && write->kind >= kind &&
		    write->interrupted == emulator->write.interrupted)
			return;
		if (write->kind < kind && (!spare || write->kind <= spare->kind))
			spare = write;
	}
	if (outlook->nr_writes < NW_MAX_WRITES) {
		outlook->nr_writes++;
	} else {
		outlook->whole &= spare || kind < NW_WRITE_UNLOCK;
		if (!spare)
			return;
		write = spare;
	}
	*write = emulator->write;
	write->address = address.number;
	write->size = size;
	write->kind = kind;
	write->is_offset = address.unknown;
}

/* A lock that is dropped twice after it is taken once was held before. */
void nw_change(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value address,
	       unsigned int size, enum nw_write_kind kind, bool atomic)
{
	struct nw_claim *claim = claim_on(state, address, size);

	if (!claim && state->nr_claims > NW_MAX_CLAIMS)
		kind = NW_WRITE_CHANGE;
	if (!claim || (atomic ? claim->tentative : claim->dropped))
		nw_add_write(emulator, address, size, kind);
	if (!claim)
		return;
	claim->dropped |= !atomic || (claim->tentative && !address.unknown);
	claim->tentative = false;
}

static void spill(struct nw_emulator *emulator, struct nw_paper *state, u64 address,
		  unsigned int size, struct nw_value value)
{
	struct nw_spill *to = spill_at(state, address);
	u64 number;

	if (!to)
		to = &state->spills[state->nr_spills++ % NW_MAX_SPILLS];
	*to = (struct nw_spill) { address, value };
	if (value.unknown && value.unknown <= emulator->inherited && size == 8 &&
	    nw_read_number(emulator->code, &number, address, size))
		nw_learn(state, value, number);
}

void nw_store(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value address,
	      unsigned int size, struct nw_value value, bool atomic)
{
	struct nw_word *word = address.unknown ? NULL : word_at(emulator, address.number, size);
	u64 number = cut(value.number, size), present = 0;
	enum nw_write_kind kind = NW_WRITE_CHANGE;
	const struct nw_claim *claim;

	if (!address.unknown && is_on_stack(emulator, address.number)) {
		value.from |= word ? NW_FROM_LAP : 0;
		spill(emulator, state, address.number, size, value);
		return;
	}
	if (!address.unknown &&
	    !nw_read_number(emulator->code, &present, address.number, size))
		return;
	/* An atomic update that changes nothing has failed to take a lock. */
	if (!address.unknown && !value.unknown && number == present) {
		if (atomic)
			nw_claim(emulator, state, address, false);
		return;
	}
	claim = claim_on(state, address, size);
	if (word && (!claim || claim->tentative)) {
		word->written = true;
		word->claimed = false;
	}
	if (!value.unknown && size == 1 && !number && (!address.unknown || emulator->notes_strays))
		kind = NW_WRITE_UNLOCK;
	else if (!value.unknown && number < present)
		kind = NW_WRITE_LOWER;
	nw_change(emulator, state, address, size, kind, atomic);
}

static struct nw_value address_of(const struct nw_paper *state, const struct nw_step *step)
{
	struct nw_value address = nw_operand_a(state, step);

	address.number += step->constant;
	return address;
}

void nw_execute(struct nw_emulator *emulator, struct nw_paper *state, const struct nw_insn *insn)
{
	for (const struct nw_step *step = insn->steps;
	     step < insn->steps + insn->nr_steps && step->op < NW_OP_BRANCH; step++) {
		struct nw_value address = address_of(state, step);

		if (step->op == NW_OP_STORE) {
			nw_store(emulator, state, address, step->size, step->b == NW_REG_NONE ?
				 nw_known(0) : state->regs[step->b], step->atomic);
		} else if (step->op == NW_OP_LOAD) {
			state->regs[step->to] = nw_load(emulator, state, address, step->size);
			if (step->atomic)
				nw_claim(emulator, state, address, true);
		} else {
			state->regs[step->to] = evaluate(emulator, state, step);
		}
	}
	state->pc += insn->length;
}
