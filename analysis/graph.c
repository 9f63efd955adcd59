// SPDX-License-Identifier: GPL-2.0
/* Building a wait graph, and the walk from a node to its culprit or into a cycle. */
#include "graph.h"

void nw_graph_init(struct nw_graph *graph, nw_compare_fn *compare_functions)
{
	graph->compare_functions = compare_functions;
	graph->cpus = (struct nw_nodes) {};
	graph->oopses = (struct nw_nodes) {};
	graph->incomplete = false;
	graph->nr_locks = 0;
}

void nw_graph_add(struct nw_graph *graph, struct nw_node *node)
{
	struct nw_nodes *nodes = node->dead ? &graph->oopses : &graph->cpus;

	if (nodes->last)
		nodes->last->next = node;
	else
		nodes->first = node;
	nodes->last = node;
	nodes->count++;
}

bool nw_link(struct nw_node *node, const struct nw_node *to, enum nw_resource resource,
	     enum nw_evidence evidence)
{
	if (!to)
		return false;
	node->edge.to = to;
	node->edge.resource = resource;
	node->edge.evidence = evidence;
	return true;
}

static void blame(struct nw_cause *cause, enum nw_cause_kind kind, const struct nw_node *culprit,
		  u64 function)
{
	cause->kind = kind;
	cause->culprit = culprit;
	cause->function = function;
}

/* The chain ends in a node that waits for nobody, as far as is known. */
static void end_at(struct nw_cause *cause, const struct nw_node *last)
{
	if (last->dead)
		blame(cause, NW_CAUSE_OOPS, last, last->diagnosis.place);
	else if (last->guilty)
		blame(cause, NW_CAUSE_CODE, last, last->guilty);
	else if (last->paused)
		cause->kind = NW_CAUSE_PAUSE;
}

static void end_in_cycle(const struct nw_graph *graph, struct nw_cause *cause, unsigned int cycle)
{
	const struct nw_node *last = nw_last_in_chain(cause);

	cause->cycle = cycle;
	if (cause->chain[cycle] == last) {
		blame(cause, NW_CAUSE_SELF_DEADLOCK, last, last->interrupted_holder);
		return;
	}
	/* Whichever CPU is reported first, a deadlock gets one name: the first in the alphabet. */
	for (unsigned int i = cycle; i < cause->length; i++) {
		const struct nw_node *node = cause->chain[i];
		u64 place = node->diagnosis.place;

		cause->unproven |= node->edge.resource == NW_RESOURCE_LOCK &&
				   node->edge.evidence != NW_EVIDENCE_ADDRESS;
		if (!cause->culprit || graph->compare_functions(place, cause->function) < 0)
			blame(cause, NW_CAUSE_DEADLOCK, node, place);
	}
}

void nw_find_cause(const struct nw_graph *graph, const struct nw_node *node,
		   struct nw_cause *cause)
{
	enum nw_evidence came_by = NW_EVIDENCE_NONE;

	*cause = (struct nw_cause) {};
	while (cause->length < NW_MAX_CHAIN) {
		for (unsigned int i = 0; i < cause->length; i++) {
			if (cause->chain[i] == node) {
				end_in_cycle(graph, cause, i);
				return;
			}
		}
		cause->chain[cause->length++] = node;
		/* That evidence also says that this node waits for itself. */
		if (came_by == NW_EVIDENCE_INTERRUPTED)
			continue;
		if (!node->edge.to) {
			end_at(cause, node);
			return;
		}
		came_by = node->edge.evidence;
		node = node->edge.to;
	}
}
