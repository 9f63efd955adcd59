/* SPDX-License-Identifier: GPL-2.0 */
/* The time, in nanoseconds. */
#ifndef LIB_CLOCK_H
#define LIB_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

uint64_t clock_ns(clockid_t clock);
uint64_t monotonic_ns(void);

#endif
