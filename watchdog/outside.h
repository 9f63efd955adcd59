/* SPDX-License-Identifier: GPL-2.0 */
/* An NMI from an operator or a watchdog device. */
#ifndef NW_OUTSIDE_H
#define NW_OUTSIDE_H

struct pt_regs;

/* In that NMI. If any CPU is stuck, its report is in the log when this returns. */
void nw_on_outside_nmi(struct pt_regs *regs);

#endif
