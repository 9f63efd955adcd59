/* SPDX-License-Identifier: GPL-2.0 */
/* The injector is written for the newest kernel; this makes older ones look like it. */
#ifndef INJECT_COMPAT_H
#define INJECT_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define INJECT_NO_NBCON
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 16, 0)
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#define wrmsrq wrmsrl
#endif

#endif
