// SPDX-License-Identifier: GPL-2.0
/* When this CPU's next timer interrupt is due. */
#include "compat/next_timer.h"

static DEFINE_PER_CPU(const struct hrtimer_cpu_base *, bases);

void nw_note_timer_base(const struct hrtimer *timer)
{
	this_cpu_write(bases, timer->base->cpu_base);
}

u64 nw_timer_overdue_ns(void)
{
	const struct hrtimer_cpu_base *base = this_cpu_read(bases);

	if (!base || !base->hres_active)
		return 0;
	return max_t(s64, ktime_get_mono_fast_ns() - READ_ONCE(base->expires_next), 0);
}
