/* SPDX-License-Identifier: GPL-2.0 */
/* The counters knob: which events are counted during an incident. */
#ifndef NW_COUNTERS_KNOB_H
#define NW_COUNTERS_KNOB_H

#include "reading.h"

void nw_counters_knob_setup(void);

/* Any context. While the knob changes, the copy may be torn; its counts then have a gap. */
void nw_copy_chosen_counters(struct nw_named_set *to);

#endif
