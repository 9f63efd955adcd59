/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a knob to a CPU.
 *
 * Whatever waits for a stuck CPU hangs with it, be it a perf call, a grace period, the hotplug
 * lock or a shared worker. And no thread runs on a CPU that a real-time task owns. So a knob or a
 * session only stores what it wants, and kicks. A kick is an interrupt, in which the CPU asks the
 * clients again and applies the answer to itself:
 *
 *	nw_kick(), on any CPU			the interrupt
 *	counts a request (full barrier)		lets the next be sent (full barrier)
 *	sends the interrupt, unless one is	reads the count, and applies what was stored
 *	on its way				stores the count as applied (release)
 *
 * Only the source and its rates wait for that. Every pulse reads the thresholds, the panic
 * settings and the CPU mask afresh, so those hold at once, also for a CPU that is stuck.
 */
#ifndef NW_KICK_H
#define NW_KICK_H

#include <linux/types.h>

/* These wait for no CPU, and are for any context but NMI. */
void nw_kick(unsigned int cpu);
void nw_kick_all(void);
/* Have another CPU that is healthy take a heartbeat now. Interrupts are off. */
void nw_kick_healthy_other(void);
/* The interrupt alone. If @cpu is overdue it is a pulse, which tells a dead timer from a stall. */
void nw_send_ipi(unsigned int cpu);
/* The same, as a sample. Returns false if @cpu has yet to take the last. */
bool nw_send_sample_ipi(unsigned int cpu);

/* Give the CPUs that respond a moment to apply a kick. Sleeps for a second at most. */
void nw_settle(void);
/* A kick and that wait, for this CPU and its buddy alone. The caller must not migrate. */
void nw_kick_and_settle_here(void);

/* Whether it has yet to apply a kick. Any context. */
bool nw_is_kicked(unsigned int cpu);

/*
 * A kicked CPU calls @apply, with interrupts off. If that returns false, another kick follows.
 * Every interrupt from another CPU first calls @look.
 */
void nw_kicks_setup(bool (*apply)(void), void (*look)(bool is_sample));
/* Once no more can be sent, nor any other call: it waits until all of those have run. */
void nw_kicks_shutdown(void);

#endif
