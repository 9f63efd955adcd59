/* SPDX-License-Identifier: GPL-2.0 */
/* What ties a node to a word in memory that another waits for. */
#ifndef NW_ANALYSIS_TIES_H
#define NW_ANALYSIS_TIES_H

#include "graph.h"

/* Keeps @tie, unless there are stronger ones. */
void nw_offer(struct nw_candidates *candidates, struct nw_tie tie);

/* To the lock that @first stands for. */
struct nw_tie nw_tie_to_lock(struct nw_node *node, const struct nw_node *first);

/* To any word that @poller's loop reads. */
struct nw_tie nw_tie_to_poll(struct nw_node *node, const struct nw_node *poller);

#endif
