/* SPDX-License-Identifier: GPL-2.0 */
/* Who keeps a CPU waiting for a cross-CPU call, for stop_machine(), or for a callback's end. */
#ifndef NW_ANALYSIS_CALLEES_H
#define NW_ANALYSIS_CALLEES_H

#include "live_rules.h"

/* For each such waiter. It goes through the nodes a few times in all. */
void nw_find_callees(struct nw_graph *graph, const struct nw_live_ops *ops);

#endif
