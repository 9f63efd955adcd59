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
/* And than the two drift apart between heartbeats. */
#define MARK_TOLERANCE_NS (NSEC_PER_SEC / 2)

/* Both clocks at this CPU's first NMI in one jiffy. Only its NMIs touch it. */
struct anchor {
	unsigned long tick;
	u64 now;
	u64 sched_ns;
};

static DEFINE_PER_CPU(struct anchor, anchors);
/* Both at its last heartbeat, for an NMI that has had none before it. They have no tick. */
static DEFINE_PER_CPU(struct anchor, marks);

atomic64_t nw_lost_ns __read_mostly;

static u64 catch_up(const struct anchor *anchor, s64 tolerance_ns)
{
	s64 lost_ns = atomic64_read(&nw_lost_ns);
	u64 now = ktime_get_mono_fast_ns() + lost_ns;
	s64 behind_ns = anchor->now + (sched_clock() - anchor->sched_ns) - now;

	if (behind_ns < tolerance_ns)
		return now;
	/* If this fails, another CPU has just done the same. */
	atomic64_cmpxchg(&nw_lost_ns, lost_ns, lost_ns + behind_ns);
	return nw_now();
}

u64 nw_keep_time(void)
{
	struct anchor *anchor = this_cpu_ptr(&anchors);
	unsigned long tick = jiffies;

	if (anchor->tick == tick && anchor->now && system_state != SYSTEM_SUSPEND)
		return catch_up(anchor, TOLERANCE_NS);
	anchor->tick = tick;
	anchor->now = nw_now();
	anchor->sched_ns = sched_clock();
	return anchor->now;
}

void nw_mark_time(u64 now)
{
	/* An NMI between the two finds nothing lost. */
	this_cpu_write(marks.sched_ns, sched_clock());
	this_cpu_write(marks.now, now);
}

u64 nw_keep_time_since_mark(void)
{
	const struct anchor *mark = this_cpu_ptr(&marks);

	if (mark->now && system_state != SYSTEM_SUSPEND)
		catch_up(mark, MARK_TOLERANCE_NS);
	return nw_keep_time();
}
