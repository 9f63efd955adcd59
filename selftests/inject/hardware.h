/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_HARDWARE_H
#define INJECT_HARDWARE_H

#include "fault.h"

extern const struct bug hardware_bugs[];

/* End "unheard". */
#ifdef CONFIG_ARM64
void inject_hear_again(void);
#else
static inline void inject_hear_again(void) { }
#endif

#endif
