// SPDX-License-Identifier: GPL-2.0
/*
 * A function's arguments are long gone, so they start as unknowns. When the replay arrives, the
 * registers that calls preserve are what the CPU has in them now, and that gives the unknowns away.
 */
#include "call.h"
#include "replay.h"

void nw_blank_entry(struct nw_look *look, struct nw_paper *entry)
{
	entry->nr_spills = 0;
	entry->nr_claims = 0;
	nw_forget(&look->explorer.emulator, entry, 0);
	entry->regs[look->code.ops->isa->sp] = nw_known(NW_PAPER_STACK);
}

bool nw_replay(struct nw_look *look, struct nw_paper *entry, struct nw_range function, u64 goal)
{
	struct nw_explorer *explorer = &look->explorer;
	enum nw_stop stop;

	entry->pc = function.start;
	explorer->emulator.floor = entry->regs[look->code.ops->isa->sp].number;
	explorer->emulator.outlook = NULL;
	nw_flow_init(&explorer->flow, &look->code, function, function.start);
	nw_explore_from(explorer, entry, NW_ROUTE_ANY, goal);
	do
		stop = nw_explore(explorer);
	while (stop && stop != NW_STOP_GOAL);
	return stop;
}

/* Returns false if it does not arrive, or the CPU cannot have come that way. */
static bool replay_to_here(struct nw_look *look, struct nw_range function, u32 varying)
{
	const struct nw_isa *isa = look->code.ops->isa;
	struct nw_paper *replayed = &look->explorer.way.state;

	nw_blank_entry(look, &look->laps.state);
	if (!nw_replay(look, &look->laps.state, function, look->state.pc))
		return false;
	for (unsigned int i = 0; i < NW_REG_FLAGS; i++) {
		struct nw_value real = look->state.regs[i], value = replayed->regs[i];

		if (!(isa->preserved & ~varying & 1U << i) || real.unknown || nw_is_on_paper(value))
			continue;
		if (!value.unknown && value.number != real.number)
			return false;
		nw_learn(replayed, value, real.number);
	}
	return true;
}

u64 nw_replay_to_argument(struct nw_look *look, struct nw_range function)
{
	struct nw_value *argument = &look->explorer.way.state.regs[look->code.ops->isa->argument];

	return replay_to_here(look, function, 0) && !argument->unknown ? argument->number : 0;
}

/* Makes the call before which the replay has stopped. Returns false if there is none. */
static bool pass_call(struct nw_look *look)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	struct nw_paper *state = &look->explorer.way.state;
	const struct nw_step *call;
	struct nw_insn insn;

	call = nw_fetch(&look->code, &insn, state->pc);
	if (!call || call->op != NW_OP_CALL)
		return false;
	nw_execute(emulator, state, &insn);
	nw_call(emulator, state, nw_operand_b(state, call));
	return true;
}

u64 nw_replay_to_lock(struct nw_look *look, struct nw_range function)
{
	struct nw_paper *state = &look->explorer.way.state;
	struct nw_value lock;

	if (!replay_to_here(look, function, 0))
		return 0;
	state->nr_claims = 0;
	if (!pass_call(look))
		return 0;
	lock = state->claims[0].address;
	return state->nr_claims == 1 && !lock.unknown ? lock.number : 0;
}

bool nw_replay_taken(struct nw_look *look, struct nw_range function, u32 varying, bool leaf)
{
	struct nw_emulator *emulator = &look->explorer.emulator;
	struct nw_paper *state = &look->explorer.way.state;

	if (!replay_to_here(look, function, varying))
		return false;
	/* The replay stops before a call that returns to here, but a leaf has come back from it. */
	if (leaf && state->pc != look->state.pc && !pass_call(look))
		return false;
	emulator->outlook = &look->outlook;
	for (unsigned int i = 0; i < state->nr_claims && i < NW_MAX_CLAIMS; i++) {
		if (!state->claims[i].dropped)
			nw_add_write(emulator, state->claims[i].address, sizeof(u32),
				     NW_WRITE_TAKEN);
	}
	return true;
}
