// SPDX-License-Identifier: GPL-2.0
/*
 * Who keeps a CPU waiting, told from a saved log. It has one stack for each node, taken at
 * different times, and no address of a lock. So names and nearness in time are the evidence.
 * A culprit is named only where that points one way: of two that fit, neither is.
 */
#include "log_rules.h"

/* A lock that a dead task holds may not be wanted for a while. */
#define OOPS_S		600
/* A holder is reported no further from its waiter than their thresholds differ. */
#define HOLDER_S	30

/* This many CPUs do not get stuck in unrelated code at once by their own fault. */
#define PAUSE_CPUS	3
#define PAUSE_S		2

/**
 * struct choice - the candidates for an edge, which count as one while they blame one function
 * @node: the first
 * @cpu: where the path by way of @node ends
 * @function: what it blames there, or zero
 * @several: another blames something else
 */
struct choice {
	const struct nw_node *node;
	int cpu;
	u64 function;
	bool several;
};

static void offer_path(const struct nw_graph *graph, struct choice *choice,
		       const struct nw_node *node, int cpu, u64 function)
{
	if (!choice->node)
		*choice = (struct choice) { .node = node, .cpu = cpu, .function = function };
	else if (choice->cpu != cpu)
		choice->several |= !function || !choice->function ||
				   graph->compare_functions(function, choice->function) != 0;
}

static void offer(const struct nw_graph *graph, struct choice *choice, const struct nw_node *node,
		  u64 function)
{
	offer_path(graph, choice, node, node->cpu, function);
}

static const struct nw_node *chosen(const struct choice *choice)
{
	return choice->several ? NULL : choice->node;
}

static bool link_holder(struct nw_node *waiter, const struct choice *choice,
			enum nw_evidence evidence)
{
	return nw_link(waiter, chosen(choice), NW_RESOURCE_LOCK, evidence);
}

static bool is_lockup(const struct nw_node *node)
{
	return node->log.kind != NW_LOG_STALL && node->log.kind != NW_LOG_BACKTRACE;
}

static bool ends_before(const struct nw_node *a, const struct nw_node *b)
{
	return a->log.ended_before && a->log.ended_before <= b->log.index;
}

/* Whether @other is another CPU's lockup, at the time of @node's. */
static bool overlaps(const struct nw_node *node, const struct nw_node *other)
{
	return other->cpu != node->cpu && is_lockup(other) && !ends_before(node, other) &&
	       !ends_before(other, node);
}

static bool runs_guilty_code(const struct nw_node *node)
{
	return node->guilty && nw_is_running(node->diagnosis.symptom);
}

static bool may_be_paused(const struct nw_node *node)
{
	return node->log.kind == NW_LOG_SOFT && !node->log.ours &&
	       node->diagnosis.symptom != NW_SYMPTOM_UNKNOWN &&
	       !nw_is_victim(node->diagnosis.symptom);
}

/* When a host pauses a guest, its CPUs all report at once, from wherever they were. */
static bool was_paused(const struct nw_graph *graph, const struct nw_log_ops *ops,
		       const struct nw_node *node)
{
	const struct nw_node *seen[PAUSE_CPUS] = { node }, *other;
	unsigned int count = 1;

	if (!may_be_paused(node) || node->log.repeated)
		return false;
	for (other = graph->cpus.first; other; other = other->next) {
		bool unrelated = may_be_paused(other) && ops->is_within(other, node, PAUSE_S);

		for (unsigned int i = 0; unrelated && i < count; i++)
			unrelated = seen[i]->cpu != other->cpu &&
				    !ops->is_related(other, seen[i]->diagnosis.place);
		if (unrelated)
			seen[count++] = other;
		if (count == PAUSE_CPUS)
			return true;
	}
	return false;
}

static void find_own_guilt(const struct nw_graph *graph, const struct nw_log_ops *ops,
			   struct nw_node *node)
{
	u64 function = node->diagnosis.place ?: node->diagnosis.handler;

	if (node->log.decided || !function || !nw_is_running(node->diagnosis.symptom))
		return;
	node->paused = was_paused(graph, ops, node);
	node->guilty = node->paused ? 0 : function;
}

static bool find_dead_holder(const struct nw_graph *graph, const struct nw_log_ops *ops,
			     struct nw_node *waiter)
{
	struct choice related = {}, atomic = {};
	const struct nw_node *oops;

	for (oops = graph->tasks.first; oops; oops = oops->next) {
		u64 place = oops->diagnosis.place;

		if (oops->log.stack_index > waiter->log.stack_index ||
		    !ops->is_within(oops, waiter, OOPS_S))
			continue;
		waiter->lead = oops;
		if (!place)
			continue;
		if (ops->is_related(oops, waiter->diagnosis.place))
			offer(graph, &related, oops, place);
		else if (oops->log.died_atomic && ops->is_within(oops, waiter, 2 * HOLDER_S))
			offer(graph, &atomic, oops, place);
	}
	return link_holder(waiter, related.node ? &related : &atomic, NW_EVIDENCE_OOPS);
}

/* A CPU that the backtrace of all CPUs shows at work in the lock's subsystem. */
static bool find_unreported_holder(const struct nw_graph *graph, const struct nw_log_ops *ops,
				   struct nw_node *waiter)
{
	struct choice related = {};
	const struct nw_node *other;

	for (other = graph->cpus.first; other; other = other->next) {
		if (other->log.kind == NW_LOG_BACKTRACE && other->cpu != waiter->cpu &&
		    runs_guilty_code(other) && ops->is_related(other, waiter->diagnosis.place))
			offer(graph, &related, other, other->guilty);
		if (related.several)
			return false;
	}
	return link_holder(waiter, &related, NW_EVIDENCE_SUBSYSTEM);
}

static void find_live_holder(const struct nw_graph *graph, const struct nw_log_ops *ops,
			     struct nw_node *waiter)
{
	struct choice related = {}, nearby = {}, interrupted = {};
	u64 place = waiter->diagnosis.place;
	const struct nw_node *other;
	bool contended = false;

	for (other = graph->cpus.first; other; other = other->next) {
		if (!overlaps(waiter, other))
			continue;
		if (runs_guilty_code(other)) {
			waiter->lead = waiter->lead ?: other;
			if (ops->is_related(other, place))
				offer(graph, &related, other, other->guilty);
			if (related.several)
				return;
			if (ops->is_within(other, waiter, HOLDER_S))
				offer(graph, &nearby, other, other->guilty);
		} else if (other->interrupted_may_hold && ops->is_related(other, place)) {
			contended |= interrupted.node && interrupted.cpu != other->cpu;
			offer(graph, &interrupted, other, other->interrupted_holder);
		}
	}
	if (link_holder(waiter, &related, NW_EVIDENCE_SUBSYSTEM))
		return;

	/* Under contention, many interrupts find code that wants their lock. One holds it. */
	if (waiter->interrupted_may_hold) {
		contended |= !!interrupted.node;
		offer(graph, &interrupted, waiter, waiter->interrupted_holder);
	}
	if (!contended && !nearby.node &&
	    link_holder(waiter, &interrupted, NW_EVIDENCE_INTERRUPTED))
		return;
	if (!find_unreported_holder(graph, ops, waiter) && !interrupted.node)
		link_holder(waiter, &nearby, NW_EVIDENCE_ELIMINATION);
}

/* Which CPU was called is not known, so all that could be it must have one cause. */
static void find_callee(const struct nw_graph *graph, struct nw_node *caller)
{
	const struct nw_node *other;
	struct choice callee = {};
	struct nw_cause cause;

	for (other = graph->cpus.first; other; other = other->next) {
		if (!nw_may_not_answer(other) || !overlaps(caller, other))
			continue;
		caller->lead = caller->lead ?: other;
		nw_find_cause(graph, other, &cause);
		if (cause.culprit)
			offer_path(graph, &callee, other, cause.culprit->cpu, cause.function);
	}
	nw_link(caller, chosen(&callee), NW_RESOURCE_CALL, NW_EVIDENCE_MASKED);
}

static bool needs_edge(const struct nw_node *node, enum nw_symptom symptom)
{
	return node->diagnosis.symptom == symptom && is_lockup(node) && !node->log.decided &&
	       !node->edge.to;
}

void nw_apply_log_rules(struct nw_graph *graph, const struct nw_log_ops *ops)
{
	struct nw_node *node;

	/* Each step needs the one before done for every node. */
	for (node = graph->cpus.first; node; node = node->next)
		find_own_guilt(graph, ops, node);
	for (node = graph->cpus.first; node; node = node->next) {
		if (needs_edge(node, NW_SYMPTOM_LOCK) && !find_dead_holder(graph, ops, node))
			find_live_holder(graph, ops, node);
	}
	for (node = graph->cpus.first; node; node = node->next) {
		if (needs_edge(node, NW_SYMPTOM_CALL))
			find_callee(graph, node);
	}
}
