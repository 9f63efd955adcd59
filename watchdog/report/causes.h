/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/nmiwatch/causes: how many incidents and verdicts there have been, for the metrics. */
#ifndef NW_CAUSES_H
#define NW_CAUSES_H

#include <linux/types.h>

/**
 * nw_count_verdict() - count one verdict
 * @kind: the incident's; a string literal
 * @confidence: a string literal
 * @culprit: an address in the guilty function, or zero
 *
 * Context: Any, and on several CPUs at once.
 */
void nw_count_verdict(const char *kind, const char *confidence, u64 culprit);

/* Each CPU counts its own incidents. */
void nw_count_hung_task(void);

int nw_causes_setup(void);
int nw_causes_publish(void);

#endif
