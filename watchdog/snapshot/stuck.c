// SPDX-License-Identifier: GPL-2.0
/* Hands the stuck CPUs to analysis/, with the facts that it cannot look up in their stacks. */
#include "diagnose.h"
#include "stuck.h"
#include "watchdog/incident/symbol.h"

u64 nw_interrupted_peer(const struct nw_stuck *stuck)
{
	const struct nw_stack *stack = &stuck->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	for (unsigned int i = outer; i < stack->nr_frames; i++) {
		u64 function = nw_frame_function(stack->frames[i]);

		if (nw_in_same_module(function, stuck->node.diagnosis.place))
			return function;
	}
	return 0;
}

/* The interrupt may have come in any callee, so the handler's own module goes first. */
static u64 interrupted_holder(const struct nw_stuck *stuck)
{
	const struct nw_stack *stack = &stuck->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	return nw_interrupted_peer(stuck) ?:
	       nw_place_of(stack->frames + outer, stack->nr_frames - outer);
}

/* Under an interrupt too. Runners nest, so a callback is what the innermost one called. */
static noinline_for_stack void find_callbacks(struct nw_stuck *stuck)
{
	struct nw_walk walk = { stuck->stack.frames, stuck->stack.nr_frames };
	unsigned int *runs = &stuck->node.live.runs;

	for (u64 callee = 0; nw_walk_next(&walk);
	     callee = walk.symbol.role == NW_ROLE_OTHER ? walk.symbol.start : 0) {
		enum nw_callback kind = nw_runs_callback(walk.symbol.text);

		if (!kind || *runs & 1U << kind ||
		    (kind == NW_CALLBACK_STOP && stuck->node.diagnosis.callback == kind))
			continue;
		*runs |= 1U << kind;
		stuck->callbacks[kind] = callee;
	}
}

void nw_add_stuck(struct nw_graph *graph, struct nw_stuck *stuck)
{
	struct nw_node *node = &stuck->node;

	node->live.place_start = nw_function_start(node->diagnosis.place);
	node->interrupted_holder = node->diagnosis.place;
	if (nw_waits_for_cpu(node->diagnosis.symptom))
		node->interrupted_holder = interrupted_holder(stuck) ?: node->diagnosis.place;
	if (node->diagnosis.symptom != NW_SYMPTOM_STORM)
		find_callbacks(stuck);
	nw_graph_add(graph, node);
}

void nw_analyse(struct nw_analysis *analysis, const struct nw_live_ops *ops)
{
	nw_apply_live_rules(&analysis->graph, ops, analysis->subject);
	nw_find_cause(&analysis->graph, analysis->subject, &analysis->cause);
}
