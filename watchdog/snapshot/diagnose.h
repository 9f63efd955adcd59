/* SPDX-License-Identifier: GPL-2.0 */
/* What a stuck CPU is doing, told from its stacks. Also compiled on the host. */
#ifndef NW_DIAGNOSE_H
#define NW_DIAGNOSE_H

#include "watchdog/incident/incident.h"

enum nw_symptom {
	NW_SYMPTOM_SILENT,
	NW_SYMPTOM_SPIN,
	NW_SYMPTOM_HANDLER,
	NW_SYMPTOM_STORM,
	NW_SYMPTOM_LOCK,
	NW_SYMPTOM_CALL,
	NW_SYMPTOM_CONSOLE,
	NW_SYMPTOMS
};

/**
 * struct nw_diagnosis - all zero for a CPU that gave no stack
 * @symptom: what it does
 * @place: the innermost function that it stays in, but for helpers; for a wait, the call site
 * @handler: the interrupt handler that it is in, if any
 */
struct nw_diagnosis {
	enum nw_symptom symptom;
	u64 place;
	u64 handler;
};

/* Whether the CPU's own code is to blame, rather than something that it waits for. */
static inline bool nw_is_at_fault(enum nw_symptom symptom)
{
	return symptom == NW_SYMPTOM_SPIN || symptom == NW_SYMPTOM_HANDLER ||
	       symptom == NW_SYMPTOM_STORM;
}

/* Context: Any, for all of these. */
struct nw_diagnosis nw_diagnose_stack(const struct nw_stack *stack);
struct nw_diagnosis nw_diagnose(const struct nw_profile *profile);
struct nw_diagnosis nw_diagnose_storm(const struct nw_profile *profile);

static inline struct nw_diagnosis nw_diagnose_incident(const struct nw_incident *incident,
						       const struct nw_profile *profile)
{
	return incident->kind == NW_KIND_STORM ? nw_diagnose_storm(profile) : nw_diagnose(profile);
}

/* The innermost of @frames that is no helper, or failing that the innermost. */
u64 nw_place_of(const u64 *frames, unsigned int nr_frames);

#endif
