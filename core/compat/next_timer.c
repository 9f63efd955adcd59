// SPDX-License-Identifier: GPL-2.0
/* What a CPU's hrtimer base says: when its interrupts come, and which timer runs. */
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

unsigned int nw_timer_interrupt_count(void)
{
#ifdef CONFIG_HIGH_RES_TIMERS
	const struct hrtimer_cpu_base *base = this_cpu_read(bases);

	if (base)
		return READ_ONCE(base->nr_events);
#endif
	return 0;
}

unsigned int nw_timer_retry_count(void)
{
#ifdef CONFIG_HIGH_RES_TIMERS
	const struct hrtimer_cpu_base *base = this_cpu_read(bases);

	if (base)
		return READ_ONCE(base->nr_retries);
#endif
	return 0;
}

unsigned long nw_running_hrtimer(unsigned int cpu)
{
	const struct hrtimer_cpu_base *base = READ_ONCE(per_cpu(bases, cpu));
	struct hrtimer *timer = NULL;

	/* The hard ones come first, and can have interrupted a soft one. */
	for (int i = 0; base && !timer && i < HRTIMER_MAX_CLOCK_BASES; i++)
		timer = READ_ONCE(base->clock_base[i].running);
	return (unsigned long)timer;
}
