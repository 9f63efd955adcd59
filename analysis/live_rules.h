/* SPDX-License-Identifier: GPL-2.0 */
/* The edges of a wait graph that is taken from the running kernel. */
#ifndef NW_ANALYSIS_LIVE_RULES_H
#define NW_ANALYSIS_LIVE_RULES_H

#include "graph.h"

/*
 * Sorts the waiters by lock, draws the edges, and marks the nodes that are guilty. It goes
 * through the nodes a few times for each lock, of which there are NW_MAX_LOCKS at most.
 */
void nw_apply_live_rules(struct nw_graph *graph);

#endif
