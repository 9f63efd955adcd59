/* SPDX-License-Identifier: GPL-2.0 */
/* The edges of a wait graph that is taken from a saved log. */
#ifndef NW_ANALYSIS_LOG_RULES_H
#define NW_ANALYSIS_LOG_RULES_H

#include "graph.h"

/**
 * struct nw_log_ops - what the rules ask of the caller, who has the stacks and the times
 * @is_related: whether the node's stack has a frame in the subsystem of @function, which may be 0
 * @is_within: whether the nodes are at most @seconds apart, as far as the log tells
 */
struct nw_log_ops {
	bool (*is_related)(const struct nw_node *node, u64 function);
	bool (*is_within)(const struct nw_node *a, const struct nw_node *b, unsigned int seconds);
};

/*
 * Draws the edges, and marks the nodes that are guilty, in a few steps for each pair of nodes.
 * The caller may have done either already, where a report of nmiwatch's says so.
 */
void nw_apply_log_rules(struct nw_graph *graph, const struct nw_log_ops *ops);

#endif
