/* SPDX-License-Identifier: GPL-2.0 */
/* Storms: a CPU does nothing but take interrupts. */
#ifndef NW_STORM_H
#define NW_STORM_H

#include "check.h"

void nw_storm_check(const struct nw_check *check);

/* In the heartbeat, under the timer source and the pulse lock. */
void nw_storm_count_interrupts(void);

int nw_storm_setup(void);

#endif
