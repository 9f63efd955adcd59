/* SPDX-License-Identifier: GPL-2.0 */
/* Stalls: a CPU's own NMIs find that it takes no interrupts. */
#ifndef NW_STALL_H
#define NW_STALL_H

#include "check.h"
#include "lockup_clock.h"

/* Early in an NMI's check: opens the stall, or runs its clocks. */
void nw_stall_check(const struct nw_check *check);

/*
 * At its end, for a confirmed stall: makes it a lockup if its clocks say so. That can wait a few
 * pulses for one with a whole stack.
 */
enum nw_verdict nw_stall_judge(const struct nw_check *check);

/* For a confirmed stall: whether the code that runs now only came after interrupts were on. */
bool nw_stall_found_bystander(void);

/* Whether this CPU's irq probe has yet to run to its end. */
bool nw_stall_is_probing(void);

/* May sleep. @ended is called in the interrupt that ends a tracked stall. */
int nw_stall_setup(void (*ended)(void));

#endif
