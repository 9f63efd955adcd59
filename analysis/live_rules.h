/* SPDX-License-Identifier: GPL-2.0 */
/* The edges of a wait graph that is taken from the running kernel. */
#ifndef NW_ANALYSIS_LIVE_RULES_H
#define NW_ANALYSIS_LIVE_RULES_H

#include "graph.h"

/**
 * struct nw_live_ops - what the kernel has on record
 * @has_call: whether the call that polls @word is in @cpu's queue
 * @runs_awaited: whether @runner is in the function of the very object that @waiter waits for
 */
struct nw_live_ops {
	bool (*has_call)(unsigned int cpu, u64 word);
	bool (*runs_awaited)(const struct nw_node *runner, const struct nw_node *waiter);
};

/*
 * Sorts the waiters by lock, draws the edges, and marks the nodes that are guilty. It goes through
 * the nodes once for each on the path from @subject, and for a bounded number of others.
 */
void nw_apply_live_rules(struct nw_graph *graph, const struct nw_live_ops *ops,
			 struct nw_node *subject);

/* After that: adds @task to the graph, if it holds a lock that has no holder yet. */
bool nw_consider_task(struct nw_graph *graph, struct nw_node *task);

#endif
