/* SPDX-License-Identifier: GPL-2.0 */
/* When this CPU's next timer interrupt is due. On a busy CPU that is the tick, a free witness. */
#ifndef NW_COMPAT_NEXT_TIMER_H
#define NW_COMPAT_NEXT_TIMER_H

#include <linux/hrtimer.h>
#ifdef NW_HAS_HRTIMER_BASES
#include <linux/hrtimer_bases.h>
#endif

/* The kernel's own variable is not exported, but any timer that is queued here leads to it. */
void nw_note_timer_base(const struct hrtimer *timer);

/* For how long it has been overdue; zero if it is not, or while timers run. Any context. */
u64 nw_timer_overdue_ns(void);

/* How many this CPU has taken. Only high-resolution timers count theirs. Any context. */
unsigned int nw_timer_interrupt_count(void);

/* Changes when one of them has taken so long that the next timer was due. Any context. */
unsigned int nw_timer_retry_count(void);

/* Any context. The address of the timer whose function @cpu runs, or zero. It may go at once. */
unsigned long nw_running_hrtimer(unsigned int cpu);

#endif
