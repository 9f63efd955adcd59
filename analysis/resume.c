// SPDX-License-Identifier: GPL-2.0
/*
 * Each function on the stack is replayed up to its call, from the outermost inwards. That gives the
 * constants, and each prologue saves its caller's registers where they can still be read. The
 * innermost calls may have returned, so from there the code is run on until it meets a loop.
 */
#include "call.h"
#include "replay.h"
#include "resume.h"

#define MAX_FRAMES	10
#define CALL_INSNS	600

/* Of the kernel's functions under a driver's, these few are enough to save its registers. */
#define MAX_HELPERS	3

static u64 address_of(const struct nw_context *context, unsigned int frame)
{
	return frame ? context->callers[frame - 1] : context->pc;
}

static struct nw_function function_of(struct nw_look *look, unsigned int frame)
{
	return nw_function_at(&look->code, address_of(&look->context, frame) -
					   (frame || look->context.returned));
}

/* The innermost frame that is not just helping its caller. */
static unsigned int first_own_frame(struct nw_look *look, unsigned int count)
{
	unsigned int first = count;

	for (unsigned int i = 0; i < count; i++) {
		struct nw_function function = function_of(look, i);

		if (function.waits || function.in_module)
			return i;
		if (function.role != NW_ROLE_HELPER && first == count)
			first = i;
	}
	return first;
}

/* The frame pointer says where on the real stack the replay was. */
static void rebase(struct nw_look *look, u64 record)
{
	const struct nw_isa *isa = look->code.ops->isa;
	struct nw_paper *state = &look->state;
	struct nw_value fp = state->regs[isa->fp];

	state->nr_spills = 0;
	if (!record || fp.unknown || (!nw_is_on_paper(fp) && fp.number != record)) {
		nw_blank_entry(look, state);
		return;
	}
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++) {
		if (nw_is_on_paper(state->regs[i]))
			state->regs[i].number += record - fp.number;
	}
}

/* A replay arrives in a loop's first lap, and the CPU may be in any. Pointers mostly stay. */
static void forget_first_lap(struct nw_look *look, struct nw_range function, u64 origin)
{
	u32 varying;

	nw_flow_init(&look->explorer.flow, &look->code, function, origin);
	varying = nw_find_loop(&look->explorer.flow).writes;
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++) {
		struct nw_value *value = &look->state.regs[i];

		if (varying & 1U << i && !value->unknown && (s64)value->number >= 0 &&
		    !nw_is_on_paper(*value))
			*value = nw_unknown(&look->explorer.emulator, 0);
	}
}

/* From a function's entry to just before its call that returns to @goal. */
static bool go_to_call(struct nw_look *look, struct nw_range function, u64 goal)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	bool arrived;

	emulator->call_budget = CALL_INSNS;
	emulator->inherited = emulator->nr_unknowns;
	arrived = nw_replay(look, &look->state, function, goal);
	emulator->inherited = 0;
	if (!arrived) {
		nw_blank_entry(look, &look->state);
		return false;
	}
	look->state = look->explorer.way.state;
	forget_first_lap(look, function, goal);
	return true;
}

/* From there to the callee's entry. Returns where the call goes, or zero. */
static u64 make_call(struct nw_look *look)
{
	struct nw_paper *state = &look->state;
	const struct nw_step *call;
	struct nw_value target;
	struct nw_insn insn;

	call = nw_fetch(&look->code, &insn, state->pc);
	if (!call || call->op != NW_OP_CALL)
		return 0;
	nw_execute(&look->explorer.emulator, state, &insn);
	target = nw_operand_b(state, call);
	state->regs[look->code.ops->isa->link] = nw_known(state->pc);
	return target.unknown ? 0 : target.number;
}

/* Leaves the state at the entry of frame @last's function, or else at its return address. */
static void descend(struct nw_look *look, const u64 *records,
		    const struct nw_entry_point *callback, unsigned int count, unsigned int last)
{
	const struct nw_isa *isa = look->code.ops->isa;
	const struct nw_context *context = &look->context;
	struct nw_paper *state = &look->state;

	nw_blank_entry(look, state);
	for (unsigned int i = count; i-- > last + (last || !context->returned);) {
		u64 target = 0, entered = i ? function_of(look, i - 1).range.start : 0;

		if (go_to_call(look, function_of(look, i).range, address_of(context, i)))
			target = make_call(look);
		rebase(look, records[i]);
		/* Unless that is a veneer, it has made a tail call, with other arguments. */
		if (target != entered && nw_function_at(&look->code, target).range.size)
			nw_forget(&look->explorer.emulator, state, isa->preserved);
		state->regs[isa->link] = nw_known(address_of(context, i));
		for (unsigned int n = 0; n < 2 && entered == callback->function; n++) {
			if (callback->arguments[n])
				state->regs[isa->argument + n] = nw_known(callback->arguments[n]);
		}
	}
	state->pc = last || !context->returned ? function_of(look, last).range.start : context->pc;
}

static bool is_in_loop(struct nw_look *look, struct nw_range function)
{
	nw_flow_init(&look->explorer.flow, &look->code, function, look->state.pc);
	return nw_find_loop(&look->explorer.flow).exists;
}

enum outcome { NOWHERE, RETURNS, LOOPS, CALLS_LEAF };

/* Runs on within one function. With @passes it only looks for the return. */
static enum outcome run_on(struct nw_look *look, struct nw_range function, bool passes)
{
	struct nw_explorer *explorer = &look->explorer;
	struct nw_emulator *emulator = &explorer->emulator;
	bool at_entry = look->state.pc == function.start, in_loop;
	enum outcome outcome = NOWHERE;
	enum nw_stop stop;

	in_loop = !passes && !at_entry && is_in_loop(look, function);
	nw_flow_init(&explorer->flow, &look->code, function, look->state.pc);
	emulator->floor = look->state.regs[look->code.ops->isa->sp].number;
	emulator->call_budget = passes ? 0 : CALL_INSNS;
	emulator->inherited = at_entry ? emulator->nr_unknowns : 0;
	emulator->leaf_return = 0;
	nw_explore_from(explorer, &look->state, NW_ROUTE_AHEAD, 0);
	while ((stop = nw_explore(explorer)) && (passes || !emulator->leaf_return)) {
		if (stop == NW_STOP_CIRCLE && !passes) {
			look->next = explorer->way.state;
			outcome = LOOPS;
			break;
		}
		if (stop == NW_STOP_RETURN && !outcome) {
			look->next = explorer->way.state;
			outcome = RETURNS;
		}
	}
	if (!passes && emulator->leaf_return) {
		nw_explore_from(explorer, &look->state, NW_ROUTE_AHEAD, emulator->leaf_return);
		do
			stop = nw_explore(explorer);
		while (stop && stop != NW_STOP_GOAL);
		look->next = explorer->way.state;
		outcome = stop ? CALLS_LEAF : NOWHERE;
	}
	emulator->inherited = 0;
	if (in_loop && outcome != CALLS_LEAF)
		return LOOPS;
	if (outcome)
		look->state = look->next;
	return outcome;
}

/* A function that makes no frame record does not show on the stack. */
static bool enter_leaf(struct nw_look *look)
{
	struct nw_context *context = &look->context;
	u64 target = make_call(look), caller = look->state.pc;
	struct nw_function leaf = nw_function_at(&look->code, target);

	look->state.pc = target;
	if (leaf.role != NW_ROLE_OTHER || target != leaf.range.start ||
	    leaf.in_module != nw_function_at(&look->code, caller - 1).in_module ||
	    context->nr_callers == NW_MAX_CALLERS)
		return false;
	if (run_on(look, leaf.range, false) != LOOPS)
		return false;
	for (unsigned int i = context->nr_callers++; i; i--)
		context->callers[i] = context->callers[i - 1];
	context->callers[0] = caller;
	return true;
}

static void drop_frames(struct nw_context *context, unsigned int count)
{
	context->nr_callers -= count;
	for (unsigned int i = 0; i < context->nr_callers; i++)
		context->callers[i] = context->callers[i + count];
}

static void return_from_call(struct nw_look *look, u64 pc)
{
	struct nw_emulator *emulator = &look->explorer.emulator;

	look->state.pc = pc;
	look->state.nr_spills = 0;
	nw_finish_call(emulator, &look->state, nw_unknown(emulator, 0));
}

static void move_context(struct nw_look *look, bool returned)
{
	struct nw_context *context = &look->context;

	context->pc = look->state.pc;
	context->returned = returned;
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++) {
		struct nw_value value = look->state.regs[i];

		context->regs[i] = value.number;
		if (!value.unknown && !nw_is_on_paper(value))
			context->known |= 1U << i;
	}
}

/* Returns whether the CPU can be stuck in the function that the state is in, or a leaf of that. */
static bool settle(struct nw_look *look, struct nw_range function, enum outcome *outcome)
{
	u64 start = look->state.pc, after;

	*outcome = run_on(look, function, false);
	/* A later lap may not get out of a leaf that the first did. */
	if (*outcome == LOOPS) {
		forget_first_lap(look, function, look->state.pc);
		look->laps.state = look->state;
		if (run_on(look, function, false) == CALLS_LEAF)
			*outcome = CALLS_LEAF;
		else
			look->state = look->laps.state;
	}
	while (*outcome == CALLS_LEAF) {
		after = look->explorer.emulator.leaf_return;
		forget_first_lap(look, function, after);
		look->laps.state = look->state;
		if (enter_leaf(look)) {
			move_context(look, false);
			return true;
		}
		look->state = look->laps.state;
		return_from_call(look, after);
		start = after;
		*outcome = is_in_loop(look, function) ? LOOPS : run_on(look, function, false);
	}
	if (*outcome == LOOPS)
		move_context(look, look->state.pc == start && start != function.start);
	return *outcome == LOOPS;
}

bool nw_resume(struct nw_look *look, const u64 *records, const struct nw_entry_point *callback)
{
	struct nw_context *context = &look->context;
	unsigned int count = 0, own, frame;
	enum outcome outcome;

	if (look->code.ops->isa->link == NW_REG_NONE)
		return false;
	while (count <= context->nr_callers && count < MAX_FRAMES &&
	       !function_of(look, count).outermost)
		count++;
	own = first_own_frame(look, count);
	if (own == count)
		return false;
	frame = own > MAX_HELPERS ? own - MAX_HELPERS : 0;
	look->explorer.emulator.nr_words = 0;
	descend(look, records, callback, count, frame);

	for (struct nw_function function = function_of(look, frame);; frame++) {
		u64 caller = frame < context->nr_callers ? context->callers[frame] : 0;

		if (frame < own) {
			outcome = run_on(look, function.range, true);
		} else {
			drop_frames(context, frame);
			count -= frame;
			own = 0;
			frame = 0;
			if (settle(look, function.range, &outcome))
				return true;
		}
		if (frame + 1 >= count || (outcome != RETURNS && frame >= own))
			return false;
		if (outcome != RETURNS)
			nw_forget(&look->explorer.emulator, &look->state, 0);
		context->past_wait |= function.waits;
		return_from_call(look, caller);
		function = nw_function_at(&look->code, caller - 1);
	}
}
