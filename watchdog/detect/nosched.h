/* SPDX-License-Identifier: GPL-2.0 */
/* Nosched: a CPU takes interrupts, but does not get to the scheduler when it should. */
#ifndef NW_NOSCHED_H
#define NW_NOSCHED_H

#include "check.h"

/* After nw_hog_check(), which has to see the answer to its own request before we make the next. */
void nw_nosched_check(const struct nw_check *check);

int nw_nosched_setup(void);

#endif
