/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asking the running task to reschedule, to learn whether it can. With nothing else to run, that
 * costs it a pass through the scheduler and no context switch.
 *
 * Both are for this CPU.
 */
#ifndef NW_RESCHED_H
#define NW_RESCHED_H

#include <linux/types.h>

/* In a hard interrupt, or in an NMI that has found interrupts on. Returns the request's number. */
unsigned int nw_ask_to_reschedule(void);

/*
 * False once @request has been answered, even if we have asked again since. Any context.
 *
 * The kernel's own next request looks like ours still standing. Only a context switch leaves a mark
 * for good, so whoever finds a request standing for long calls nw_wake_thread().
 */
bool nw_request_stands(unsigned int request);

#endif
