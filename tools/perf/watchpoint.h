/* SPDX-License-Identifier: GPL-2.0 */
/* The event mem:SYMBOL_OR_ADDRESS[/LEN]:w, a hardware breakpoint on a kernel variable. */
#ifndef PERF_WATCHPOINT_H
#define PERF_WATCHPOINT_H

#include "event.h"

#define WATCHPOINT_PREFIX "mem:"

/* Sets @event's attributes from its name. Mistakes end the program. */
void watchpoint_resolve(struct event *event);

#endif
