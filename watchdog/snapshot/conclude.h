/* SPDX-License-Identifier: GPL-2.0 */
/* From the wait graph to a verdict that outlasts it. Any context; also compiled on the host. */
#ifndef NW_CONCLUDE_H
#define NW_CONCLUDE_H

#include "stuck.h"
#include "watchdog/incident/finding.h"

/* For any node of a graph that has its edges. */
void nw_conclude(struct nw_finding *finding, const struct nw_analysis *analysis,
		 const struct nw_node *node);

/* For an incident that has no graph. */
void nw_conclude_alone(struct nw_finding *finding, const struct nw_incident *incident,
		       const struct nw_profile *profile);

#endif
