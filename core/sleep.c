// SPDX-License-Identifier: GPL-2.0
/* A sleep that the timer's own interrupt ends. */
#include <linux/hrtimer.h>
#include <linux/sched.h>

#include "sleep.h"

void nw_sleep_us(unsigned int min_us, unsigned int max_us)
{
	u64 slack_ns = (u64)(max_us - min_us) * NSEC_PER_USEC;
	ktime_t until = ktime_add_us(ktime_get(), min_us);

	might_sleep();
	do {
		__set_current_state(TASK_IDLE);
	} while (schedule_hrtimeout_range(&until, slack_ns, HRTIMER_MODE_ABS_HARD));
}
