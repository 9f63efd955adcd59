/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sleeping for a while. The module uses neither usleep_range() nor msleep(): on PREEMPT_RT their
 * timers can be left to a thread, which never runs on a CPU that a real-time task owns.
 */
#ifndef NW_SLEEP_H
#define NW_SLEEP_H

/* For @min_us at least, whoever wakes the task. It adds nothing to the load average. */
void nw_sleep_us(unsigned int min_us, unsigned int max_us);

#endif
