/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's thread, nmiwatch/N.
 *
 * From a knob to a CPU: whatever waits for a stuck CPU hangs with it, be it a perf call, a grace
 * period, the hotplug lock or a shared worker. So a knob or a session only stores what it wants,
 * and kicks. Each CPU then asks the clients again, and applies the answer to itself:
 *
 *	nw_kick(), on any CPU			the thread
 *	counts a request (full barrier)		reads the count (acquire)
 *	sets a bit				applies what was stored
 *	wakes the thread, if it is healthy	stores the count as applied (release)
 *
 * A stuck CPU may hold its runqueue's lock, so its thread is not woken. It does that itself, in
 * nw_wake_thread(), once it is healthy: either the kick sees that it is, or it sees the bit.
 *
 * Only the source and its rates wait for that. Every pulse reads the thresholds, the panic
 * settings and the CPU mask afresh, so those hold at once, also for a CPU that is stuck.
 */
#ifndef NW_THREAD_H
#define NW_THREAD_H

#include <linux/types.h>

/* These wait for no CPU, and are for any context but NMI. */
void nw_kick(unsigned int cpu);
void nw_kick_all(void);

/* Have another CPU that is healthy take a heartbeat soon. Interrupts are off. */
void nw_kick_healthy_other(void);

/* Give the CPUs that respond a moment to apply a kick. Sleeps for a second at most. */
void nw_settle(void);

/* A kick and that wait, for this CPU and its buddy alone. The caller must not migrate. */
void nw_kick_and_settle_here(void);

/* Run the clients' work() in this CPU's thread. Interrupts are off, but not in an NMI. */
void nw_queue_work(void);

/* Wake this CPU's thread if it has anything to do. Interrupts are off, but not in an NMI. */
void nw_wake_thread(void);

/* Whether its thread has anything to do. Any context. */
bool nw_has_work(unsigned int cpu);

/* Whether it has yet to apply a kick. Any context. */
bool nw_is_kicked(unsigned int cpu);

/* Each thread calls @apply after a kick. */
int nw_threads_setup(void (*apply)(unsigned int cpu));
void nw_threads_shutdown(void);

#endif
