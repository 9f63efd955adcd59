/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's thread, nmiwatch/N, for what is better not done in an interrupt or cannot be.
 *
 * Only the CPU that it is to run on wakes it, so it is never queued on a stuck one. Nothing depends
 * on it running on its own: whoever asks it to print has another way, and for the counter a worker
 * lends it another CPU.
 */
#ifndef NW_THREAD_H
#define NW_THREAD_H

#include <linux/types.h>

struct nw_task_mark;

/* These are for this CPU, with interrupts off but not in an NMI. */

/* Have the clients' work() run. */
void nw_queue_work(void);
/* Have @tend run here, or if a real-time task does, on a CPU that a worker lends. */
void nw_queue_counter_work(void);
/* In the heartbeat: see to it that this comes to pass. */
void nw_check_thread(u64 now);

/*
 * In an interrupt or an NMI. Have it wait for this CPU with nothing to do, so that the next pass
 * through the scheduler is a context switch. A real-time task is left alone.
 */
void nw_wake_thread(void);

/* Any context. Whether this CPU's task is its thread; or else one of real-time priority. */
bool nw_in_thread(void);
bool nw_in_real_time_task(void);
/* As nw_has_switched(), but a turn of the thread's is none. */
bool nw_other_task_has_run(struct nw_task_mark *mark);

/* These may sleep, and wait for no task to yield @cpu. Nothing may be queued outside them. */
int nw_thread_start(unsigned int cpu, void (*tend)(unsigned int cpu));
void nw_thread_stop(unsigned int cpu);

#endif
