/* SPDX-License-Identifier: GPL-2.0 */
/* Times at which a CPU may keep interrupts off for seconds and touch nothing, but may also hang. */
#ifndef NW_GRACE_H
#define NW_GRACE_H

#include <linux/sched.h>

/* Both are for this CPU, in a pulse. Our own work is our thread, and our printing elsewhere. */
bool nw_grace_applies(void);
bool nw_in_own_work(void);

/* Whether any CPU is in an oops, or at the start of a panic. */
bool nw_in_oops(void);

/* From an oops, which is under way until its CPU takes interrupts again. */
void nw_grace_for_oops(void);

/* Around the printing of our reports in an interrupt. Our thread always has the grace. */
void nw_grace_for_printing(bool begins);

void nw_grace_setup(void);
void nw_grace_shutdown(void);

#endif
