/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_MUTEXES_H
#define INJECT_MUTEXES_H

#include "fault.h"

extern const struct bug mutex_bugs[];

/* Call it before the waiters of a leaked mutex are killed. */
void inject_adopt_leak(void);

/* Call it when the module is unloaded. */
void inject_forget_leak(void);

#endif
