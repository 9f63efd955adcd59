// SPDX-License-Identifier: GPL-2.0
/* The ways through one function. The header says which are followed. */
#include "call.h"
#include "explore.h"

/* The slot for one more way: a free one, or else the oldest, a dormant one first. */
static struct nw_way *spare_fork(struct nw_explorer *explorer)
{
	struct nw_way *spare = explorer->forks;

	for (struct nw_way *way = spare; way < explorer->forks + NW_MAX_FORKS; way++) {
		if (!way->turn)
			return way;
		if (way->dormant != spare->dormant ? way->dormant : way->turn < spare->turn)
			spare = way;
	}
	explorer->lost |= !spare->dormant;
	return spare;
}

static void fork_at(struct nw_explorer *explorer, u64 pc, bool dormant)
{
	struct nw_way *fork = spare_fork(explorer);

	*fork = explorer->way;
	fork->state.pc = pc;
	fork->turn = ++explorer->turns;
	fork->dormant = dormant && explorer->route != NW_ROUTE_ANY;
	/* The store that a compare-and-swap has skipped would take the lock, whatever it writes. */
	for (unsigned int i = 0; dormant && i < NW_MAX_CLAIMS; i++)
		fork->state.claims[i].tentative = false;
}

void nw_explore_from(struct nw_explorer *explorer, const struct nw_paper *from,
		     enum nw_route route, u64 goal)
{
	explorer->route = route;
	explorer->goal = goal;
	explorer->turns = 0;
	explorer->lost = false;
	explorer->way.state = *from;
	for (unsigned int i = 0; i < NW_MAX_RUNS / 64; i++)
		explorer->way.passed[i] = 0;
	for (unsigned int i = 0; i < NW_MAX_RUNS; i++)
		explorer->visits[i].turn = 0;
	for (unsigned int i = 0; i < NW_MAX_FORKS; i++)
		explorer->forks[i].turn = 0;
	fork_at(explorer, from->pc, false);
}

/* The latest fork that is awake. Those after it can no longer be woken. */
static bool take_fork(struct nw_explorer *explorer)
{
	struct nw_way *fork, *latest = NULL, *end = explorer->forks + NW_MAX_FORKS;

	for (fork = explorer->forks; fork < end; fork++) {
		if (fork->turn && !fork->dormant && (!latest || fork->turn > latest->turn))
			latest = fork;
	}
	if (!latest)
		return false;
	explorer->way = *latest;
	for (fork = explorer->forks; fork < end; fork++) {
		if (fork->turn >= explorer->way.turn)
			fork->turn = 0;
	}
	return true;
}

static void wake_forks_since(struct nw_explorer *explorer, unsigned int turn)
{
	for (unsigned int i = 0; i < NW_MAX_FORKS; i++)
		explorer->forks[i].dormant &= explorer->forks[i].turn < turn;
}

/* A lap cannot wait for a counter to run out. */
static void branch(struct nw_explorer *explorer, struct nw_visit *visit, const struct nw_step *step)
{
	struct nw_paper *state = &explorer->way.state;
	struct nw_value condition = nw_operand_a(state, step);
	bool open = condition.unknown || condition.from & (NW_FROM_LAP | NW_FROM_OUTSIDE);

	visit->decided_by = condition.from;
	if (condition.unknown && !(condition.from & (NW_FROM_CLOCK | NW_FROM_STOP)))
		visit->decided_by |= NW_FROM_OUTSIDE;
	if (!condition.unknown && condition.number) {
		fork_at(explorer, state->pc, !open);
		state->pc = step->constant;
	} else {
		fork_at(explorer, step->constant, !open);
	}
}

static enum nw_stop return_to(struct nw_explorer *explorer, struct nw_value address)
{
	const struct nw_code_ops *ops = explorer->emulator.code->ops;

	explorer->way.state.pc = address.unknown ? 0 : ops->strip(address.number);
	return NW_STOP_RETURN;
}

static enum nw_stop call_and_return(struct nw_explorer *explorer, struct nw_value target)
{
	struct nw_emulator *emulator = &explorer->emulator;
	struct nw_paper *state = &explorer->way.state;
	struct nw_value address = nw_pop_return(emulator, state);

	if (target.unknown ||
	    nw_function_at(emulator->code, target.number).callee != NW_CALLEE_RETURN)
		nw_call(emulator, state, target);
	return return_to(explorer, address);
}

/* Returns whether the way goes on, at the state's pc. If not, @stop may say why. */
static bool follow_run(struct nw_explorer *explorer, struct nw_visit *visit, enum nw_stop *stop)
{
	struct nw_emulator *emulator = &explorer->emulator;
	struct nw_paper *state = &explorer->way.state;
	struct nw_value target;
	struct nw_insn insn;

	do {
		const struct nw_step *last;

		if (!nw_is_in_parts(explorer->flow.parts, state->pc))
			return false;
		last = nw_fetch(emulator->code, &insn, state->pc);
		if (state->pc == explorer->goal ||
		    (last && last->op == NW_OP_CALL && state->pc + insn.length == explorer->goal)) {
			*stop = NW_STOP_GOAL;
			return false;
		}
		nw_execute(emulator, state, &insn);
		if (!last)
			continue;
		target = nw_operand_b(state, last);
		switch (last->op) {
		case NW_OP_CALL:
			nw_call(emulator, state, target);
			continue;
		case NW_OP_BRANCH:
			branch(explorer, visit, last);
			return true;
		case NW_OP_JUMP:
			if (target.unknown)
				*stop = call_and_return(explorer, target);
			else
				state->pc = target.number;
			return !target.unknown;
		case NW_OP_RETURN:
			*stop = return_to(explorer, target);
			return false;
		default:
			return false;
		}
	} while (state->pc != explorer->flow.runs[0].start);
	return true;
}

static enum nw_stop follow_way(struct nw_explorer *explorer)
{
	bool lap = explorer->route == NW_ROUTE_LAP;
	struct nw_way *way = &explorer->way;
	enum nw_stop stop = NW_STOP_NONE;
	struct nw_visit *visit;

	do {
		unsigned int run;

		if (!nw_flow_has(&explorer->flow, way->state.pc))
			return lap ? stop : call_and_return(explorer, nw_known(way->state.pc));
		run = nw_run_at(&explorer->flow, way->state.pc);
		explorer->lost |= run == NW_NO_RUN;
		if (run == NW_NO_RUN || (lap && !explorer->flow.runs[run].loops))
			return stop;
		visit = &explorer->visits[run];
		if (way->passed[run / 64] >> run % 64 & 1) {
			if (lap && !run)
				return NW_STOP_LAP;
			wake_forks_since(explorer, visit->turn);
			return NW_STOP_CIRCLE;
		}
		if (visit->turn)
			return stop;
		*visit = (struct nw_visit) { .turn = ++explorer->turns };
		explorer->emulator.notes_strays = explorer->emulator.own_code &&
						  !explorer->flow.runs[run].loops;
		way->passed[run / 64] |= 1ULL << run % 64;
	} while (follow_run(explorer, visit, &stop));
	return stop;
}

enum nw_stop nw_explore(struct nw_explorer *explorer)
{
	enum nw_stop stop = NW_STOP_NONE;

	while (!stop && take_fork(explorer))
		stop = follow_way(explorer);
	return stop;
}
