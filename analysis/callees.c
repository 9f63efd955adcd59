// SPDX-License-Identifier: GPL-2.0
/*
 * Unlike a lock, these waits last only while the other CPU is stuck as well, and in a way that
 * shows. So with every CPU in sight, it is one of few. Every CPU may be a waiter, so those few are
 * listed once for all.
 */
#include "callees.h"
#include "ties.h"

#define MAX_LISTED 8

/**
 * struct list - the CPUs that could be keeping one kind of waiter
 * @count: how many there are
 * @nodes: the ones that have been stuck longest, in that order
 * @blind: there may be one that cannot be seen
 */
struct list {
	unsigned int count;
	struct nw_node *nodes[MAX_LISTED];
	bool blind;
};

static unsigned int nr_listed(const struct list *list)
{
	return list->count < MAX_LISTED ? list->count : MAX_LISTED;
}

static void add(struct list *list, struct nw_node *node)
{
	unsigned int i = nr_listed(list);

	list->count++;
	for (; i && list->nodes[i - 1]->live.stuck_ns < node->live.stuck_ns; i--) {
		if (i < MAX_LISTED)
			list->nodes[i] = list->nodes[i - 1];
	}
	if (i < MAX_LISTED)
		list->nodes[i] = node;
}

static bool is_stopped(const struct nw_node *node)
{
	return node->diagnosis.symptom == NW_SYMPTOM_CALL &&
	       node->diagnosis.callback == NW_CALLBACK_STOP;
}

/* A call is a callback of no kind. Its own function runs with interrupts off too. */
static bool could_keep(const struct nw_node *node, enum nw_callback kind)
{
	if (!kind)
		return node->masked;
	if (kind == NW_CALLBACK_STOP)
		return !is_stopped(node);
	return node->live.runs & 1U << kind;
}

/* A lock's waiters are stuck for one cause, so one of them stands for all. */
static void fill(struct list *list, const struct nw_graph *graph, enum nw_callback kind)
{
	*list = (struct list) { .blind = graph->incomplete };
	for (struct nw_node *node = graph->cpus.first; node; node = node->next) {
		list->blind |= kind && kind != NW_CALLBACK_STOP &&
			       node->diagnosis.symptom == NW_SYMPTOM_SILENT;
		if (!could_keep(node, kind))
			continue;
		if (graph->cpus.count <= MAX_LISTED ||
		    (node->edge.first ? node->edge.first == node || !node->edge.first->masked :
					kind || node->diagnosis.symptom != NW_SYMPTOM_CALL))
			add(list, node);
	}
	list->blind |= list->count > MAX_LISTED;
}

static bool will_write(const struct nw_node *node, u64 word)
{
	const struct nw_outlook *outlook = node->live.outlook;

	for (unsigned int i = 0; outlook && i < outlook->nr_writes; i++) {
		if (nw_hits(&outlook->writes[i], word, 1))
			return true;
	}
	return false;
}

static enum nw_evidence ties_to_call(const struct nw_live_ops *ops, const struct nw_node *node,
				     const struct nw_node *caller)
{
	u64 word = caller->live.outlook ? caller->live.outlook->call : 0;

	if (node == caller)
		return NW_EVIDENCE_NONE;
	if (word && ops->has_call(node->cpu, word))
		return NW_EVIDENCE_QUEUED;
	if (word && will_write(node, word))
		return NW_EVIDENCE_WRITE;
	return nw_may_not_answer(node) ? NW_EVIDENCE_MASKED : NW_EVIDENCE_NONE;
}

static struct nw_tie tie_to(const struct nw_live_ops *ops, struct nw_node *node,
			    const struct nw_node *waiter, bool blind)
{
	enum nw_callback kind = waiter->diagnosis.callback;
	struct nw_tie tie = { node, NW_EXACT };

	if (!kind)
		tie.evidence = ties_to_call(ops, node, waiter);
	else if (kind == NW_CALLBACK_STOP)
		tie.evidence = node->live.runs & 1U << kind ? NW_EVIDENCE_RUNS :
							       NW_EVIDENCE_UNSCHEDULED;
	else
		tie.evidence = ops->runs_awaited(node, waiter) ? NW_EVIDENCE_RUNS :
								 NW_EVIDENCE_CALLBACK;
	if (nw_is_proof(tie.evidence) || tie.evidence == NW_EVIDENCE_WRITE)
		return tie;

	/* A callback that waits for another of its kind is no sign that it waits for itself. */
	if (!tie.evidence || node == waiter || node->live.stuck_ns < waiter->live.stuck_ns / 2)
		tie.strength = NW_UNTIED;
	else
		tie.strength = blind ? NW_POSSIBLE : NW_TIED;
	return tie;
}

void nw_find_callees(struct nw_graph *graph, const struct nw_live_ops *ops)
{
	struct list list;

	for (enum nw_callback kind = 0; kind < NW_CALLBACKS; kind++) {
		bool filled = false;

		for (struct nw_node *node = graph->cpus.first; node; node = node->next) {
			enum nw_symptom symptom = node->diagnosis.symptom;

			if ((symptom != NW_SYMPTOM_CALL && symptom != NW_SYMPTOM_CALLBACK) ||
			    node->diagnosis.callback != kind)
				continue;
			if (!filled)
				fill(&list, graph, kind);
			filled = true;
			node->searched = true;
			node->edge.resource = nw_resource_of(&node->diagnosis);
			for (unsigned int i = 0; i < nr_listed(&list); i++)
				nw_offer(&node->candidates,
					 tie_to(ops, list.nodes[i], node, list.blind));
		}
	}
}
