// SPDX-License-Identifier: GPL-2.0
/*
 * What a call does. The lock functions and the clocks are known by name. Any other callee is
 * followed for a short way, along one path: that is enough for an accessor or a wrapper.
 */
#include "call.h"

#define MAX_INSNS	96
#define MAX_DEPTH	3

/* By which an arm64 module reaches what is far away. */
#define VENEER_INSNS	3

/* A driver's own functions lie this close to each other. */
#define NEAR_CODE_BYTES	0x40000ULL

struct nw_value nw_pop_return(struct nw_emulator *emulator, struct nw_paper *state)
{
	const struct nw_isa *isa = emulator->code->ops->isa;
	struct nw_value address;

	if (isa->link != NW_REG_NONE)
		return state->regs[isa->link];
	address = nw_load(emulator, state, state->regs[isa->sp], sizeof(u64));
	state->regs[isa->sp].number += sizeof(u64);
	return address;
}

static void push_return(struct nw_emulator *emulator, struct nw_paper *state)
{
	const struct nw_isa *isa = emulator->code->ops->isa;

	if (isa->link != NW_REG_NONE) {
		state->regs[isa->link] = nw_known(state->pc);
		return;
	}
	state->regs[isa->sp].number -= sizeof(u64);
	if (!state->regs[isa->sp].unknown)
		nw_store(emulator, state, state->regs[isa->sp], sizeof(u64), nw_known(state->pc),
			 false);
}

static enum nw_callee callee_at(struct nw_emulator *emulator, struct nw_value target)
{
	if (target.unknown)
		return NW_CALLEE_HELPER;
	if (!emulator->names_callees && !emulator->code->ops->may_lock(target.number))
		return NW_CALLEE_PLAIN;
	return nw_function_at(emulator->code, target.number).callee;
}

/* For all but a plain callee. Returns its result. */
static struct nw_value act_as(struct nw_emulator *emulator, struct nw_paper *state,
			      enum nw_callee callee)
{
	struct nw_value lock = state->regs[emulator->code->ops->isa->argument], word;

	switch (callee) {
	case NW_CALLEE_CLOCK:
		return nw_unknown(emulator, NW_FROM_CLOCK);
	case NW_CALLEE_STOP:
		return nw_unknown(emulator, NW_FROM_STOP);
	case NW_CALLEE_TRYLOCK:
		word = nw_load(emulator, state, lock, sizeof(u32));
		nw_claim(emulator, state, lock, false);
		if (!word.unknown && word.number)
			return (struct nw_value) { 0, 0, word.from };
		return nw_unknown(emulator, NW_FROM_OUTSIDE | (word.from & NW_FROM_UNSEEN));
	case NW_CALLEE_LOCK:
		nw_claim(emulator, state, lock, false);
		break;
	case NW_CALLEE_UNLOCK:
		nw_change(emulator, state, lock, sizeof(u32), NW_WRITE_UNLOCK, false);
		break;
	default:
		break;
	}
	return nw_unknown(emulator, NW_FROM_OUTSIDE);
}

/*
 * The compiler can keep a value in any register that it knows the callee to leave alone. And if
 * it does not know that, it never reads the register. So only the result needs to be replaced.
 */
void nw_finish_call(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value result)
{
	const struct nw_isa *isa = emulator->code->ops->isa;

	state->regs[isa->result] = result;
	state->regs[NW_REG_FLAGS] = nw_unknown(emulator, 0);
}

struct nw_value nw_result_so_far(struct nw_emulator *emulator, struct nw_value before,
				 struct nw_value after)
{
	if (before.unknown != after.unknown || before.number != after.number)
		return nw_unknown(emulator, NW_FROM_OUTSIDE);
	after.from = NW_FROM_OUTSIDE;
	return after;
}

/**
 * struct descent - the way into a call
 * @depth: how many calls have yet to return
 * @returns: where to
 * @decided_by: what the branches on the way came from
 * @guessed: one of them could have gone the other way
 */
struct descent {
	unsigned int depth;
	u64 returns[MAX_DEPTH];
	u32 decided_by;
	bool guessed;
};

/* A retpoline returns to where it is to jump. */
static void come_back(struct nw_emulator *emulator, struct descent *descent, struct nw_value to)
{
	descent->depth--;
	emulator->callee.pc = to.unknown ? descent->returns[descent->depth] :
					   emulator->code->ops->strip(to.number);
}

/* A jump can be a tail call, and a module reaches the kernel by one. */
static void jump(struct nw_emulator *emulator, struct descent *descent, struct nw_value target,
		 bool far)
{
	enum nw_callee callee = far ? callee_at(emulator, target) : NW_CALLEE_PLAIN;
	struct nw_paper *state = &emulator->callee;
	struct nw_value to;

	if (callee == NW_CALLEE_PLAIN) {
		state->pc = target.number;
		return;
	}
	to = nw_pop_return(emulator, state);
	if (callee != NW_CALLEE_RETURN)
		nw_finish_call(emulator, state, act_as(emulator, state, callee));
	come_back(emulator, descent, to);
}

/* Returns false at a dead end. */
static bool transfer(struct nw_emulator *emulator, struct descent *descent,
		     const struct nw_step *step)
{
	struct nw_paper *state = &emulator->callee;
	struct nw_value condition = nw_operand_a(state, step), target = nw_operand_b(state, step);

	switch (step->op) {
	case NW_OP_BRANCH:
		descent->decided_by |= condition.from;
		descent->guessed |= condition.unknown;
		if (!condition.unknown && condition.number)
			jump(emulator, descent, target, false);
		return true;
	case NW_OP_JUMP:
		jump(emulator, descent, target,
		     target.unknown || target.number - state->pc + 512 >= 1024);
		return true;
	case NW_OP_CALL:
		if (descent->depth == MAX_DEPTH)
			return false;
		descent->returns[descent->depth++] = state->pc;
		push_return(emulator, state);
		jump(emulator, descent, target, true);
		return true;
	case NW_OP_RETURN:
		come_back(emulator, descent, target);
		return true;
	default:
		return false;
	}
}

static struct nw_value descend(struct nw_emulator *emulator, struct nw_paper *state, u64 target)
{
	struct descent descent = { .depth = 1, .returns = { state->pc } };
	struct nw_paper *callee = &emulator->callee;
	const struct nw_isa *isa = emulator->code->ops->isa;
	u32 inherited = emulator->inherited;
	bool has_frame = false;
	struct nw_value result;
	struct nw_insn insn;

	*callee = *state;
	emulator->inherited = 0;
	push_return(emulator, callee);
	callee->pc = target;
	for (unsigned int i = 0; descent.depth && i < MAX_INSNS && emulator->call_budget; i++) {
		const struct nw_step *last = nw_fetch(emulator->code, &insn, callee->pc);

		emulator->call_budget--;
		nw_execute(emulator, callee, &insn);
		has_frame |= callee->regs[isa->fp].number != state->regs[isa->fp].number;
		if (last && !transfer(emulator, &descent, last))
			break;
		if (i == VENEER_INSNS - 1 && last && last->op == NW_OP_JUMP)
			target = callee->pc;
	}
	emulator->inherited = inherited;
	if ((descent.guessed || descent.depth) && !has_frame && !emulator->leaf_return)
		emulator->leaf_return = state->pc;

	state->nr_claims = callee->nr_claims;
	for (unsigned int i = 0; i < NW_MAX_CLAIMS; i++)
		state->claims[i] = callee->claims[i];
	if ((descent.depth || descent.guessed) && emulator->notes_strays &&
	    target - state->pc + NEAR_CODE_BYTES < 2 * NEAR_CODE_BYTES)
		nw_add_write(emulator, state->regs[isa->argument], 0, NW_WRITE_PASSED);
	result = callee->regs[isa->result];
	if (descent.depth || descent.guessed)
		result = nw_result_so_far(emulator, state->regs[isa->result], result);
	/* A guess that rests on the clock is no reason to suspect a device. */
	if (!descent.depth && descent.guessed && result.unknown)
		result.from = callee->regs[isa->result].from;
	result.from |= descent.decided_by;
	return result;
}

void nw_call(struct nw_emulator *emulator, struct nw_paper *state, struct nw_value target)
{
	enum nw_callee callee = callee_at(emulator, target);

	nw_finish_call(emulator, state, callee == NW_CALLEE_PLAIN ?
		       descend(emulator, state, target.number) : act_as(emulator, state, callee));
}
