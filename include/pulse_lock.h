/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pulse lock: what keeps a CPU's pulses apart from the code that shares state with them.
 *
 * Nobody spins on it. Each pulse holds its own CPU's, and one that finds it held is dropped.
 * Other code on that CPU takes it with interrupts off, and so holds pulses off.
 *
 * From a session to a pulse: another CPU may not take the lock, but can wait for it. To take
 * something away from the pulses, clear the pointer to it, call nw_pulse_sync(), and free it:
 *
 *	session					pulse
 *	clears the pointer			makes its count odd
 *	smp_mb() in nw_pulse_sync()		smp_mb() in nw_pulse_lock()
 *	waits while the count stays odd		reads the pointer
 *
 * So either the pulse misses the pointer, or the session waits for that pulse. Pulses are short,
 * and a stuck CPU ends them too. An RCU grace period would last as long as the lockup.
 */
#ifndef NW_PULSE_LOCK_H
#define NW_PULSE_LOCK_H

#include <linux/lockdep.h>
#include <linux/percpu.h>

DECLARE_PER_CPU(unsigned int, nw_pulse_seq);

static inline bool nw_pulse_is_locked(void)
{
	return READ_ONCE(*raw_cpu_ptr(&nw_pulse_seq)) & 1;
}

#define nw_assert_pulse_locked() lockdep_assert_once(!preemptible() && nw_pulse_is_locked())

static inline void nw_pulse_lock(void)
{
	unsigned int *seq = this_cpu_ptr(&nw_pulse_seq);

	lockdep_assert_irqs_disabled();
	lockdep_assert_once(!nw_pulse_is_locked());
	WRITE_ONCE(*seq, *seq + 1);
	/* Pairs with the smp_mb() in nw_pulse_sync(), and the smp_rmb() in nw_history(). */
	smp_mb();
}

static inline void nw_pulse_unlock(void)
{
	unsigned int *seq = this_cpu_ptr(&nw_pulse_seq);

	nw_assert_pulse_locked();
	/* Pairs with the acquires in nw_pulse_sync(). */
	smp_store_release(seq, *seq + 1);
}

void nw_pulse_sync(void);

#endif
