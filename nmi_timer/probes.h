/* SPDX-License-Identifier: GPL-2.0 */
/* The irq probe and a timer: a CPU sends them to itself, to learn when it takes interrupts. */
#ifndef NW_PROBES_H
#define NW_PROBES_H

#include <linux/ptrace.h>

/*
 * Each calls @arrived under the pulse lock, with the registers that it has interrupted, or NULL.
 * For the timer that returns when it is due next, or zero to stop it.
 */
void nw_probes_setup(u64 (*arrived)(struct pt_regs *regs, bool is_timer));

/* Once every session is gone. May sleep. */
void nw_probes_shutdown(void);

/* The rest is for this CPU. The first is for any context, and the others need interrupts off. */
void nw_raise_irq_probe(void);
void nw_start_probe_timer(u64 due_ns);
void nw_stop_probe_timer(void);

#endif
