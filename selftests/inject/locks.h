/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_LOCKS_H
#define INJECT_LOCKS_H

#include "fault.h"

extern const struct bug lock_bugs[];

/* Lockdep would report our deadlocks, and then turn itself off. */
void inject_hide_locks(void);

/* Whether a CPU has come to wait for one of our spinlocks. Context: Any. */
bool inject_has_waiter(void);

/* Unlock what deadlocked or dead holders cannot. */
void inject_rescue(void);

#endif
