/* SPDX-License-Identifier: GPL-2.0 */
/* Which source a CPU runs. */
#ifndef NW_SOURCE_H
#define NW_SOURCE_H

#include "cycles.h"
#include "rate.h"

#define NW_MAX_SHORTCOMINGS 2

int nw_sources_setup(void);

/* For this CPU, with interrupts off. Returns false while its counter is yet to be made or freed. */
bool nw_source_apply(struct nw_demand *demand);
void nw_source_stop(void);

/* What keeps a watched CPU that runs on the timer from its best. Returns how many things. */
int nw_timer_shortcomings(enum nw_fault fault, bool has_buddy, const char **reasons);

#endif
