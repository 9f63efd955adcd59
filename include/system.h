/* SPDX-License-Identifier: GPL-2.0 */
/* Times at which the whole machine may stand still. */
#ifndef NW_SYSTEM_H
#define NW_SYSTEM_H

#include <linux/kernel.h>

extern bool nw_suspending, nw_panicking;

static inline bool nw_system_in_panic(void)
{
	return READ_ONCE(nw_panicking);
}

/* Suspend, hibernation, a reboot or a panic is under way. Any context. */
static inline bool nw_system_in_transition(void)
{
	return READ_ONCE(nw_suspending) || nw_system_in_panic() || system_state > SYSTEM_RUNNING;
}

void nw_system_setup(void);
void nw_system_shutdown(void);

#endif
