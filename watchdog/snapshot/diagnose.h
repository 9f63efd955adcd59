/* SPDX-License-Identifier: GPL-2.0 */
/* What a stuck CPU is doing, told from its stacks. Also compiled on the host. */
#ifndef NW_DIAGNOSE_H
#define NW_DIAGNOSE_H

#include "analysis/symptom.h"
#include "watchdog/incident/incident.h"

/* Context: Any, for all of these. */
struct nw_diagnosis nw_diagnose_stack(const struct nw_stack *stack);
struct nw_diagnosis nw_diagnose(const struct nw_profile *profile);
struct nw_diagnosis nw_diagnose_storm(const struct nw_profile *profile);

static inline struct nw_diagnosis nw_diagnose_incident(const struct nw_incident *incident,
						       const struct nw_profile *profile)
{
	if (incident->callback)
		return (struct nw_diagnosis) { NW_SYMPTOM_SPIN, .place = incident->callback };
	return incident->kind == NW_KIND_STORM ? nw_diagnose_storm(profile) : nw_diagnose(profile);
}

/* The commonest of the profile's stacks that show @diagnosis; or failing that, of all. */
struct nw_stack nw_typical_stack(const struct nw_profile *profile,
				 const struct nw_diagnosis *diagnosis);

/* The innermost of @frames that is no helper, or failing that the innermost. */
u64 nw_place_of(const u64 *frames, unsigned int nr_frames);

#endif
