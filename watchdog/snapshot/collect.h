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
	struct nw_saved_words words;
	char line[1024];
};

/* The latest oops, and a sleeper. */
#define NW_MAX_TASKS 2

/* Fills in @analysis. @room is for its nodes: one for each CPU, and NW_MAX_TASKS. */
void nw_collect_and_analyse(struct nw_analysis *analysis, const struct nw_pending *pending,
			    struct nw_stuck *room, union nw_collect_scratch *scratch);

/* The same, but with no CPU to report. So it has only the graph. */
void nw_collect_cpus(struct nw_analysis *analysis, struct nw_stuck *room,
		     union nw_collect_scratch *scratch);

/* The same before any report is due. Its subject is the longest waiter for a lock, or NULL. */
void nw_collect_early(struct nw_analysis *analysis, struct nw_stuck *room,
		      union nw_collect_scratch *scratch);

#endif
