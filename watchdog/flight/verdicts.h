/* SPDX-License-Identifier: GPL-2.0 */
/* The latest verdicts of the incident log, with their names. */
#ifndef NW_FLIGHT_VERDICTS_H
#define NW_FLIGHT_VERDICTS_H

#include <linux/types.h>

/* Any context, for these two. The second is slow, and does nothing if another CPU is at it. */
bool nw_verdicts_have_changed(void);
void nw_record_verdicts(void);

int nw_verdicts_setup(void);

#endif
