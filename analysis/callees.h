/* SPDX-License-Identifier: GPL-2.0 */
/* Who keeps a CPU waiting for a cross-CPU call, for stop_machine(), or for a callback's end. */
#ifndef NW_ANALYSIS_CALLEES_H
#define NW_ANALYSIS_CALLEES_H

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

/* For each such waiter. It goes through the nodes a few times in all. */
void nw_find_callees(struct nw_graph *graph, const struct nw_live_ops *ops);

#endif
