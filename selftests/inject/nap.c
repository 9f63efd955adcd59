// SPDX-License-Identifier: GPL-2.0
/* Sleeps that last until a bug is over, without running in between. */
#include <linux/sched/signal.h>
#include <linux/spinlock.h>

#include "nap.h"

static DEFINE_SPINLOCK(lock);
static LIST_HEAD(naps);

long nap_begin(struct nap *nap, const struct fault *fault, struct task_struct *to_kill)
{
	s64 left_ns;

	init_completion(&nap->over);
	nap->to_kill = to_kill;
	spin_lock(&lock);
	list_add(&nap->node, &naps);
	spin_unlock(&lock);
	/* A release either finds the nap in the list, or is seen here. */
	left_ns = fault->end_ns - ktime_get_mono_fast_ns();
	return fault_is_over(fault) ? 0 : nsecs_to_jiffies(left_ns) + 1;
}

void nap_end(struct nap *nap)
{
	spin_lock(&lock);
	list_del(&nap->node);
	spin_unlock(&lock);
}

void inject_end_naps(void)
{
	struct nap *nap;

	spin_lock(&lock);
	list_for_each_entry(nap, &naps, node) {
		complete_all(&nap->over);
		if (nap->to_kill)
			send_sig(SIGKILL, nap->to_kill, 1);
	}
	spin_unlock(&lock);
}

void idle_until_over(const struct fault *fault)
{
	while (!fault_is_over(fault)) {
		__set_current_state(TASK_IDLE | TASK_FREEZABLE);
		schedule_timeout(HZ / 10);
	}
}
