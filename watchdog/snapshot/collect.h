/* SPDX-License-Identifier: GPL-2.0 */
/* Collecting what every CPU that is not scheduling does, for the analysis. Any context. */
#ifndef NW_COLLECT_H
#define NW_COLLECT_H

#include "cpu.h"
#include "stuck.h"
#include "watchdog/incident/pending.h"

union nw_collect_scratch {
	struct nw_snapshot snapshot;
	struct nw_profile profile;
};

/* Fills in @analysis, but for the cause. @room is for its nodes: one more than there are CPUs. */
void nw_collect(struct nw_analysis *analysis, const struct nw_pending *pending,
		struct nw_stuck *room, union nw_collect_scratch *scratch);

#endif
