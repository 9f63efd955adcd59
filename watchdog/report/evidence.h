/* SPDX-License-Identifier: GPL-2.0 */
/* What a verdict rests on, or lacks, in words. Any context; also compiled on the host. */
#ifndef NW_REPORT_EVIDENCE_H
#define NW_REPORT_EVIDENCE_H

#include "text.h"
#include "watchdog/incident/finding.h"

/* Each is part of a line. Without a culprit, this has the suspects and what would settle it. */
void nw_add_evidence(struct nw_text *text, const struct nw_finding *finding);

/* Why there is no culprit. */
void nw_add_doubt(struct nw_text *text, const struct nw_finding *finding);

/* "A or B", with @separator between them. */
void nw_add_suspects(struct nw_text *text, const struct nw_finding *finding, const char *separator);

/* As in /proc/nmiwatch/incidents. NULL for none. */
const char *nw_resource_name(enum nw_resource resource);
const char *nw_evidence_name(enum nw_evidence evidence);

#endif
