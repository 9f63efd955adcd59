/* SPDX-License-Identifier: GPL-2.0 */
/* The words for a chain that begins at a task. Any context; also compiled on the host. */
#ifndef NW_REPORT_TASK_WORDS_H
#define NW_REPORT_TASK_WORDS_H

#include "text.h"
#include "watchdog/incident/finding.h"

/* Each is part of a line. */

/* "pid N (COMM)" */
void nw_add_task(struct nw_text *text, u32 tid, const char *comm);

/* What a task does, and where. */
void nw_add_activity(struct nw_text *text, const struct nw_node *task);

/* What the culprit does to the others, unless that is a deadlock of several. */
void nw_add_task_guilt(struct nw_text *text, const struct nw_finding *finding);

/* For a culprit that is blocked: why it is the end of the chain. */
void nw_add_ownerless_end(struct nw_text *text, const struct nw_finding *finding);

/* For a doubt from NW_DOUBT_LEFT on: why there is no culprit, and what would settle it. */
void nw_add_task_doubt(struct nw_text *text, const struct nw_finding *finding);
const char *nw_task_settlement(const struct nw_finding *finding);

#endif
