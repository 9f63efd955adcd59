/* SPDX-License-Identifier: GPL-2.0 */
/* The heartbeat. But for the setup, these are for this CPU, with interrupts off. */
#ifndef NW_TIMER_H
#define NW_TIMER_H

int nw_timer_setup(void);

/* Beats at once, also if it was running: this CPU's duties may have changed. */
void nw_timer_start(void);
void nw_timer_stop(void);

#endif
