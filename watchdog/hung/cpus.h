/* SPDX-License-Identifier: GPL-2.0 */
/* The stuck CPUs, as a survey sees them. They are collected when a pass first asks. */
#ifndef NW_HUNG_CPUS_H
#define NW_HUNG_CPUS_H

#include "survey.h"

/* All that the watchdog is following, through their @next. Most will not be for long. */
struct nw_node *nw_busy_cpus(struct nw_survey *survey);

/* Whether it has been stuck for long enough to be taken for that. */
bool nw_stays_stuck(const struct nw_survey *survey, const struct nw_node *cpu);

/* Whether this pass has asked for them, and found any but our own. */
bool nw_has_busy_cpu(const struct nw_survey *survey);

/* Whether any may yet turn out to stay stuck. */
bool nw_has_undecided_cpu(struct nw_survey *survey);

/* NULL unless it stays stuck. */
struct nw_node *nw_stuck_cpu(struct nw_survey *survey, int cpu);

/* The stuck CPU that @task is on; or else its own node. */
struct nw_node *nw_node_for(struct nw_survey *survey, struct nw_task *task);

#endif
