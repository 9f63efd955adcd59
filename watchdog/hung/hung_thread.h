/* SPDX-License-Identifier: GPL-2.0 */
/* The hung-task detector's thread, nmiwatch/hung, and its knob. */
#ifndef NW_HUNG_THREAD_H
#define NW_HUNG_THREAD_H

/* In a heartbeat or a kick. If the thread is overdue, this CPU's own is asked to call the next. */
void nw_hung_beat(void);
void nw_hung_work(void);

/* These may sleep. The thread sleeps until it is enabled, and may be stopped twice. */
int nw_hung_setup(void);
int nw_hung_start(void);
void nw_hung_enable(void);
void nw_hung_stop(void);

#endif
