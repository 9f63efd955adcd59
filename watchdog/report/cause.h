/* SPDX-License-Identifier: GPL-2.0 */
/* The report's verdict. Any context; also compiled on the host. */
#ifndef NW_REPORT_CAUSE_H
#define NW_REPORT_CAUSE_H

#include "text.h"
#include "watchdog/incident/finding.h"

/* What a CPU does and where, as part of a line. */
void nw_add_symptom(struct nw_text *text, const struct nw_diagnosis *diagnosis, bool masked);

/* "likely cause: ..." or "cause not found: ...", as part of a line. */
void nw_add_cause(struct nw_text *text, const struct nw_finding *finding);

/* That as a line, and the line "evidence". */
void nw_say_cause(struct nw_text *text, const struct nw_finding *finding);

#endif
