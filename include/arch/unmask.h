/* SPDX-License-Identifier: GPL-2.0 */
/* What can have kept an interrupt waiting. Any context. */
#ifndef NW_ARCH_UNMASK_H
#define NW_ARCH_UNMASK_H

#include <linux/ptrace.h>

/* Whether the kernel-mode @regs are where an interrupt lands that was waiting for its code. */
bool nw_has_just_unmasked(const struct pt_regs *regs);

bool nw_may_be_virtual(void);

#endif
