/* SPDX-License-Identifier: GPL-2.0 */
/* The injector is written for the newest kernel; this makes older ones look like it. */
#ifndef INJECT_COMPAT_H
#define INJECT_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0)
#define INJECT_NO_BH_WORK
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define INJECT_NO_NBCON
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#include <linux/hrtimer.h>

static inline void inject_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup inject_hrtimer_setup
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#define wrmsrq wrmsrl
#endif

#endif
