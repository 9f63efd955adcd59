/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An analysis looks at every CPU, so what it finds of each is kept, and spares that CPU's own
 * report another. The printer does all this, with no lock. With a stand-in beside it, a finding
 * can be torn.
 */
#ifndef NW_FINDINGS_H
#define NW_FINDINGS_H

#include "report.h"

/* What is known of a CPU's latest incident of one kind. */
struct nw_kept_finding {
	u64 start_ns;		/* of that incident */
	bool dealt_with;	/* a report covers it */
	struct nw_finding finding;
};

/* NULL if no analysis has come across that incident. */
const struct nw_kept_finding *nw_finding_on(const struct nw_incident *incident);

/* The latest finding that @cpu is stuck by its own fault, in @function. NULL if there is none. */
const struct nw_finding *nw_finding_against(unsigned int cpu, u64 function);

/* Whether a report has dealt with a CPU that waits for the same as this one's. */
bool nw_has_reported_peer(const struct nw_analysis *analysis);

/* @folded: the report was not printed. */
void nw_keep_findings(const struct nw_report *report, bool folded);

/* Storms and stalls that are no lockups stand alone, so their reports stand in for no other. */
static inline bool nw_is_rate_limited(const struct nw_incident *incident)
{
	return !nw_is_lockup(incident) && incident->kind != NW_KIND_HOG;
}

int nw_findings_setup(void);

#endif
