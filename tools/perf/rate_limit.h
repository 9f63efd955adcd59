/* SPDX-License-Identifier: GPL-2.0 */
/* kernel.perf_event_max_sample_rate, which holds for every user of perf. */
#ifndef PERF_RATE_LIMIT_H
#define PERF_RATE_LIMIT_H

#include "event.h"

/* Zero if it cannot be read. */
unsigned long rate_limit_read(void);

/* Once @events have stopped: if they can have lowered it from @before, puts it back. */
void rate_limit_restore(const struct events *events, unsigned long before);

#endif
