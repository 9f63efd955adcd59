/* SPDX-License-Identifier: GPL-2.0 */
/* The report's lines on samples and counts. Any context; also compiled on the host. */
#ifndef NW_REPORT_SAMPLES_H
#define NW_REPORT_SAMPLES_H

#include "text.h"
#include "watchdog/incident/incident.h"

void nw_say_counts(struct nw_text *text, const struct nw_incident *incident,
		   const struct nw_profile *profile);

/* The profile, the counts, and what came before. @place is the diagnosis's. */
void nw_say_samples(struct nw_text *text, const struct nw_incident *incident,
		    const struct nw_samples *samples, u64 place);

#endif
