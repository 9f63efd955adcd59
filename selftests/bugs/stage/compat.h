/* SPDX-License-Identifier: GPL-2.0 */
/* Lets the stage and the bugs build for every test machine's kernel. */
#ifndef BUGS_COMPAT_H
#define BUGS_COMPAT_H

#include <linux/timer.h>
#include <linux/workqueue.h>

/* The injector's, which the runner copies. It has hrtimer_setup(). */
#include <inject/compat.h>

#define del_timer_sync timer_delete_sync

/* Kbuild looks for it. Without it, a queue is per CPU unless it asks not to be. */
#ifndef HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#endif
