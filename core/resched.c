// SPDX-License-Identifier: GPL-2.0
/* Asking the running task to reschedule. */
#include <linux/percpu.h>
#include <linux/sched.h>

#include "resched.h"

/* Each CPU writes its own. */
static DEFINE_PER_CPU(unsigned int, requests);

void nw_ask_to_reschedule(void)
{
	if (!need_resched())
		this_cpu_inc(requests);
	set_tsk_need_resched(current);
	set_preempt_need_resched();
}

unsigned int nw_resched_requests(void)
{
	return this_cpu_read(requests);
}
