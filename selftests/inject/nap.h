/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_NAP_H
#define INJECT_NAP_H

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/list.h>

#include "fault.h"

/**
 * struct nap - a sleep that "release" ends
 * @node: in the list of all, under its lock
 * @over: completed by the release
 * @to_kill: a task that the release kills too, or NULL
 */
struct nap {
	struct list_head node;
	struct completion over;
	struct task_struct *to_kill;
};

/* Returns the jiffies that are left of @fault: 0 if it is over. */
long nap_begin(struct nap *nap, const struct fault *fault, struct task_struct *to_kill);
void nap_end(struct nap *nap);

/* Call it after inject_release(). */
void inject_end_naps(void);

/* These two are inline, so that it is the bug's function which calls the waiting primitive. */
static __always_inline void sleep_until_over(const struct fault *fault)
{
	struct nap nap;

	wait_for_completion_timeout(&nap.over, nap_begin(&nap, fault, NULL));
	nap_end(&nap);
}

static __always_inline void poll_until_over(const struct fault *fault)
{
	while (!fault_is_over(fault))
		msleep(20);
}

/* For a task that is no part of the bug: it does not look blocked, and can be frozen. */
void idle_until_over(const struct fault *fault);

#endif
