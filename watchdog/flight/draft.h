/* SPDX-License-Identifier: GPL-2.0 */
/* Text for the flight recorder. Naming is slow, so it is drafted elsewhere, and then copied in. */
#ifndef NW_FLIGHT_DRAFT_H
#define NW_FLIGHT_DRAFT_H

#include "flight_format.h"
#include "watchdog/incident/finding.h"
#include "watchdog/report/text.h"

/* It belongs to its one user, in any context. */
struct nw_draft {
	struct nw_text text;
	size_t len;
	char lines[sizeof_field(struct nw_flight_ongoing, text)];
};

/* For a record with @room bytes of text. */
void nw_draft_begin(struct nw_draft *draft, size_t room);

/* An incident as /proc/nmiwatch/incidents has it, with the words of its report, but no stacks. */
void nw_draft_incident(struct nw_draft *draft, u64 id, const struct nw_incident *incident,
		       u32 samples, const struct nw_finding *finding);

void nw_draft_store(const struct nw_draft *draft, struct nw_flight_bank *bank,
		    struct nw_flight_text *head, u64 time_ns);

#endif
