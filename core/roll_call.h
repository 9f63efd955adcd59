/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a call to another CPU would be answered, for code that is about to make one. */
#ifndef NW_ROLL_CALL_H
#define NW_ROLL_CALL_H

#include <linux/cpumask.h>

/*
 * Whether each of @cpus that is online takes an interrupt now. It sleeps until one has left
 * its interrupt unanswered for @patience_ns, which may have begun in an earlier call.
 * nw_kicks_shutdown() waits for the interrupts that are still on their way.
 */
bool nw_roll_call(const struct cpumask *cpus, u64 patience_ns);

#endif
