// SPDX-License-Identifier: GPL-2.0
/* Asking the running task to reschedule. */
#include <linux/percpu.h>
#include <linux/sched.h>

#include "resched.h"

/* How many of our requests found none standing. Each CPU writes its own. */
static DEFINE_PER_CPU(unsigned int, requests);

unsigned int nw_ask_to_reschedule(void)
{
	if (!need_resched())
		this_cpu_inc(requests);
	set_tsk_need_resched(current);
	set_preempt_need_resched();
	return this_cpu_read(requests);
}

bool nw_request_stands(unsigned int request)
{
	return need_resched() && request == this_cpu_read(requests);
}
