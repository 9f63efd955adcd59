/* SPDX-License-Identifier: GPL-2.0 */
/* Which cross-calls a CPU has yet to take. Any context, but for the setup. */
#ifndef NW_CALL_QUEUE_H
#define NW_CALL_QUEUE_H

#include <linux/types.h>

/* May sleep. It comes before any use, and cannot fail. */
void nw_call_queue_setup(void);

/* False if no second CPU took part in the setup. No call is then known to be queued. */
bool nw_sees_call_queues(void);

/*
 * Whether @address lies in a call_single_data among the latest 64 entries of @cpu's queue. A CPU
 * empties its queue before it runs the first call, so one that is stuck in a call has none of that
 * batch queued.
 */
bool nw_call_is_queued(unsigned int cpu, u64 address);

#endif
