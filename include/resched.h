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
 * How many of those calls have found no request standing. A request is unanswered for as long as
 * need_resched() holds and this stays the same: the flag alone may be somebody's next request.
 * Any context.
 */
unsigned int nw_resched_requests(void);

#endif
