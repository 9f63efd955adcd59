/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Asking the running task to reschedule, to learn whether it can. With nothing else to run, that
 * costs it a pass through the scheduler and no context switch.
 *
 * Both are for this CPU.
 */
#ifndef NW_RESCHED_H
#define NW_RESCHED_H

/* In a hard interrupt, or in an NMI that has found interrupts on. */
void nw_ask_to_reschedule(void);

/*
 * How many of those calls have found no request standing. If this changes, or need_resched() no
 * longer holds, the last request has been answered. Any context.
 *
 * The kernel's own next request looks like ours still standing. Only a context switch leaves a mark
 * for good, so whoever finds a request standing for long calls nw_wake_thread().
 */
unsigned int nw_resched_requests(void);

#endif
