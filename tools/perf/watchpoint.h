/* SPDX-License-Identifier: GPL-2.0 */
/* The event mem:SYMBOL_OR_ADDRESS[/LEN]:w, a hardware breakpoint on a kernel variable. */
#ifndef WATCHPOINT_H
#define WATCHPOINT_H

#include "event.h"

#define WATCHPOINT_PREFIX "mem:"

/* Sets @event's attributes from its name. Mistakes end the program. */
void watchpoint_resolve(struct event *event);

#endif
