// SPDX-License-Identifier: GPL-2.0
/* A function's jumps, with no regard to the values that decide them. */
#include "flow.h"

void nw_flow_init(struct nw_flow *flow, struct nw_code *code, struct nw_range function, u64 origin)
{
	flow->code = code;
	flow->parts[0] = function;
	flow->parts[1] = (struct nw_range) {};
	flow->nr_runs = 0;
	nw_run_at(flow, origin);
}

bool nw_flow_has(struct nw_flow *flow, u64 target)
{
	struct nw_function there;

	if (nw_is_in_parts(flow->parts, target))
		return true;
	if (flow->parts[1].size)
		return false;
	there = nw_function_at(flow->code, target);
	if (there.cold) {
		flow->parts[1] = there.range;
	} else if (there.range.size && target != there.range.start &&
		   nw_function_at(flow->code, flow->parts[0].start).cold) {
		flow->parts[1] = flow->parts[0];
		flow->parts[0] = there.range;
	}
	return flow->parts[1].size;
}

unsigned int nw_run_at(struct nw_flow *flow, u64 start)
{
	unsigned int i = 0;

	while (i < flow->nr_runs && flow->runs[i].start != start)
		i++;
	if (i == flow->nr_runs && i < NW_MAX_RUNS) {
		flow->runs[i] = (struct nw_run) { start, { NW_NO_RUN, NW_NO_RUN } };
		flow->nr_runs++;
	}
	return i;
}

static void note_write(struct nw_run *run, const struct nw_step *step)
{
	bool counts = (step->op == NW_OP_ADD || step->op == NW_OP_SUBTRACT) && step->size >= 4 &&
		      step->to == step->a && step->b == NW_REG_NONE;
	bool negative = counts && step->constant >> (step->size * 8 - 1) & 1;

	if (step->op >= NW_OP_STORE || step->to >= NW_REG_FLAGS)
		return;
	if (!counts)
		run->sets |= 1U << step->to;
	else if (negative == (step->op == NW_OP_SUBTRACT))
		run->raises |= 1U << step->to;
	else
		run->lowers |= 1U << step->to;
}

static void lead_to(struct nw_flow *flow, struct nw_run *run, unsigned int side, u64 address)
{
	run->next[side] = nw_run_at(flow, address);
	run->leaves |= run->next[side] == NW_NO_RUN;
}

static void read_run(struct nw_flow *flow, struct nw_run *run)
{
	const struct nw_step *last;
	struct nw_insn insn;
	u64 pc = run->start;

	do {
		/* A call that does not return can be a function's last instruction. */
		if (!nw_is_in_parts(flow->parts, pc))
			return;
		last = nw_fetch(flow->code, &insn, pc);
		pc += insn.length;
		for (unsigned int i = 0; i < insn.nr_steps; i++)
			note_write(run, &insn.steps[i]);
		if (last && last->op == NW_OP_CALL) {
			run->calls = true;
			run->sets |= 1U << flow->code->ops->isa->result;
			last = NULL;
		}
	} while (!last && pc != flow->runs[0].start);

	if (!last || last->op == NW_OP_BRANCH)
		lead_to(flow, run, 0, pc);
	/* On arm64, readl() ends in a branch to itself, which is never taken. */
	if (!last || (last->op == NW_OP_BRANCH && last->constant == pc - insn.length))
		return;
	if (last->op <= NW_OP_JUMP && last->b == NW_REG_NONE && nw_flow_has(flow, last->constant))
		lead_to(flow, run, 1, last->constant);
	else
		run->leaves |= last->op != NW_OP_TRAP;
}

static bool goes_round(const struct nw_flow *flow, unsigned int next)
{
	return !next || (next != NW_NO_RUN && flow->runs[next].loops);
}

/* Runs were met in the order of the way there, so the way back mostly takes one pass. */
static void mark_loop(struct nw_flow *flow)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (struct nw_run *run = flow->runs + flow->nr_runs; run-- > flow->runs;) {
			if (run->loops ||
			    !(goes_round(flow, run->next[0]) || goes_round(flow, run->next[1])))
				continue;
			run->loops = true;
			changed = true;
		}
	}
}

static u32 counted_from(const struct nw_flow *flow, unsigned int next)
{
	if (!next)
		return 0;
	return goes_round(flow, next) ? flow->runs[next].counted : ~0U;
}

static u32 counted_in_every_lap(struct nw_flow *flow, u32 counters)
{
	struct nw_run *run;

	for (run = flow->runs; run < flow->runs + flow->nr_runs; run++)
		run->counted = counters;
	for (bool changed = counters; changed;) {
		changed = false;
		for (run = flow->runs + flow->nr_runs; run-- > flow->runs;) {
			u32 counted = run->raises | run->lowers |
				      (counted_from(flow, run->next[0]) &
				       counted_from(flow, run->next[1]));

			changed |= run->counted & ~counted;
			run->counted &= counted;
		}
	}
	return flow->runs[0].counted;
}

struct nw_loop_shape nw_find_loop(struct nw_flow *flow)
{
	u32 sets = 0, raises = 0, lowers = 0;
	bool leaves = false, calls = false;

	for (unsigned int i = 0; i < flow->nr_runs; i++)
		read_run(flow, &flow->runs[i]);
	mark_loop(flow);
	for (const struct nw_run *run = flow->runs; run < flow->runs + flow->nr_runs; run++) {
		leaves |= run->leaves;
		if (!run->loops)
			continue;
		calls |= run->calls;
		sets |= run->sets;
		raises |= run->raises;
		lowers |= run->lowers;
	}
	return (struct nw_loop_shape) {
		.exists = flow->runs[0].loops,
		.endless = flow->runs[0].loops && !leaves && flow->code->budget,
		.writes = sets | raises | lowers | (calls ? ~flow->code->ops->isa->preserved : 0),
		.counts_up = raises & ~(sets | lowers),
		.counts_down = lowers & ~(sets | raises),
		.counts_laps = counted_in_every_lap(flow, (raises ^ lowers) & ~sets),
	};
}
