/* SPDX-License-Identifier: GPL-2.0 */
/* A verdict as /proc/nmiwatch/incidents has it. */
#ifndef NW_VERDICT_DATA_H
#define NW_VERDICT_DATA_H

#include "text.h"
#include "watchdog/incident/finding.h"

/* The first fields of an incident's line. */
void nw_add_incident(struct nw_text *text, u64 id, const char *kind,
		     const struct nw_incident *incident, bool ended, u32 samples);

/* The last fields of the incident's line, its end, and the lines that follow it. */
void nw_say_verdict_data(struct nw_text *text, const struct nw_finding *finding);

/* Its stacks, as far as the budget goes. */
void nw_say_profile_data(struct nw_text *text, const struct nw_profile *profile);

#endif
