/* SPDX-License-Identifier: GPL-2.0 */
/* The incidents in progress, each with a verdict, long before any is due a report. */
#ifndef NW_FLIGHT_ONGOING_H
#define NW_FLIGHT_ONGOING_H

#include <linux/types.h>

/*
 * As often as you like, with interrupts off, while a CPU has been stuck for @stuck_ns. Returns
 * whether it was time for a new record. With @at_once it is, unless another CPU is at it.
 */
bool nw_record_ongoing(u64 stuck_ns, bool at_once);

int nw_ongoing_setup(void);

#endif
