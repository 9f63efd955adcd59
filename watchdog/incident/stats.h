/* SPDX-License-Identifier: GPL-2.0 */
/* How many incidents each CPU has had since the module was loaded. Anyone reads them. */
#ifndef NW_STATS_H
#define NW_STATS_H

#include <linux/types.h>

#include "incident.h"

#define NW_HISTOGRAM_LEN 16

struct nw_stats {
	u64 lockups;				/* written under the hard report's NW_CLAIMED */
	u64 announced[NW_KINDS];		/* but stalls; written as the incident itself is */
	/* The CPU itself writes the rest, under its pulse lock. */
	u64 stalls;				/* that were logged, and were no lockups */
	u64 histogram[NW_HISTOGRAM_LEN];	/* the lengths of its stalls, lockups included */
	u64 stalled_ns;				/* their sum */
	u64 nosched_ns;				/* the same for its logged noscheds */
};

const struct nw_stats *nw_stats(unsigned int cpu);
void nw_count_lockup(unsigned int cpu);
void nw_count_announced(unsigned int cpu, enum nw_kind kind);
void nw_count_stall(unsigned int cpu, u64 length_ns, bool lockup);
void nw_count_nosched(unsigned int cpu, u64 length_ns);

int nw_stats_setup(void);

/* Adds /proc/nmiwatch/histogram. */
int nw_stats_publish(void);

#endif
