// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps our time going while the kernel's is not kept.
 *
 * Timekeeping needs a tick now and then. Without one a clock of jiffies stands still, and a narrow
 * counter such as acpi_pm's goes round in seconds. The scheduler's clock needs none. So while
 * jiffies stand still, each CPU's NMIs compare the two, and add what has been lost.
 */
#include <linux/sched/clock.h>

#include "clock.h"

/* More than any clock's steps explain. */
#define TOLERANCE_NS (2 * TICK_NSEC)

/* Both clocks at this CPU's first NMI in one jiffy. Only its NMIs touch it. */
struct anchor {
	unsigned long tick;
	u64 now;
	u64 sched_ns;
};

static DEFINE_PER_CPU(struct anchor, anchors);

atomic64_t nw_lost_ns __read_mostly;

u64 nw_keep_time(void)
{
	struct anchor *anchor = this_cpu_ptr(&anchors);
	s64 lost_ns = atomic64_read(&nw_lost_ns);
	u64 now = ktime_get_mono_fast_ns() + lost_ns, sched_ns = sched_clock();
	unsigned long tick = jiffies;
	s64 behind_ns = anchor->now + (sched_ns - anchor->sched_ns) - now;

	if (anchor->tick != tick || !anchor->now || system_state == SYSTEM_SUSPEND) {
		*anchor = (struct anchor) { tick, now, sched_ns };
		return now;
	}
	if (behind_ns < (s64)TOLERANCE_NS)
		return now;
	/* If this fails, another CPU has just done the same. */
	atomic64_cmpxchg(&nw_lost_ns, lost_ns, lost_ns + behind_ns);
	return nw_now();
}
