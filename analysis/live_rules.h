/* SPDX-License-Identifier: GPL-2.0 */
/* The edges of a wait graph that is taken from the running kernel. */
#ifndef NW_ANALYSIS_LIVE_RULES_H
#define NW_ANALYSIS_LIVE_RULES_H

#include "callees.h"

/*
 * Sorts the waiters by lock, draws the edges, and marks the nodes that are guilty. It goes through
 * the nodes once for each on the path from @subject, if any, and for a bounded number of others.
 */
void nw_apply_live_rules(struct nw_graph *graph, const struct nw_live_ops *ops,
			 struct nw_node *subject);

/* To @node's one candidate. With @among_several, also to one of those that have the same cause. */
void nw_draw_edge(struct nw_node *node, bool among_several);

/* After the rules: adds @task to the graph, if it holds a lock that has no holder yet. */
bool nw_consider_task(struct nw_graph *graph, struct nw_node *task);

#endif
