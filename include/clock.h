/* SPDX-License-Identifier: GPL-2.0 */
/* Time, and whether the CPU has changed tasks meanwhile. Any context. */
#ifndef NW_CLOCK_H
#define NW_CLOCK_H

#include <linux/sched.h>
#include <linux/timekeeping.h>

/* How much time CLOCK_MONOTONIC has lost in lockups. Only clock.c writes it. */
extern atomic64_t nw_lost_ns;

/* CLOCK_MONOTONIC, and that. In an NMI it may step back by a few ns. */
static inline u64 nw_now(void)
{
	return ktime_get_mono_fast_ns() + atomic64_read(&nw_lost_ns);
}

/* The same, in an NMI that may have found a lockup. It makes up for what is being lost. */
u64 nw_keep_time(void);

/* The same, in an NMI that may be a lockup's only one. Heartbeats set the mark; zero clears it. */
u64 nw_keep_time_since_mark(void);
void nw_mark_time(u64 now);

/* For the kernel's timers, and for user space. */
static inline u64 nw_monotonic(u64 ns)
{
	return ns - atomic64_read(&nw_lost_ns);
}

/* @period_ns give or take a quarter, so that no workload stays in step with us. */
static inline u64 nw_jitter(u32 *seed, u64 period_ns)
{
	*seed = *seed * 1664525 + 1013904223;
	return period_ns - period_ns / 4 + (period_ns / 2 * (*seed >> 16) >> 16);
}

/* Keeps the mean rate when timers are a little late, and never catches up in a burst. */
static inline u64 nw_next_sample_ns(u32 *seed, u64 due_ns, u64 period_ns, u64 now)
{
	u64 step_ns = nw_jitter(seed, period_ns);

	return due_ns <= now && now - due_ns < period_ns / 2 ? due_ns + step_ns : now + step_ns;
}

struct nw_task_mark {
	pid_t tid;
	unsigned long switches;
};

/* @left_out is a running count of the context switches that are to be ignored. */
static inline bool nw_has_switched_beyond(struct nw_task_mark *mark, unsigned long left_out)
{
	unsigned long switches = current->nvcsw + current->nivcsw - left_out;

	if (current->pid == mark->tid && switches == mark->switches)
		return false;
	WRITE_ONCE(mark->tid, current->pid);
	mark->switches = switches;
	return true;
}

/* Whether this CPU has had a context switch since the last call with @mark. */
static inline bool nw_has_switched(struct nw_task_mark *mark)
{
	return nw_has_switched_beyond(mark, 0);
}

#endif
