/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs analysis/look.h on this kernel. A look needs more room than any stack has, so all CPUs share
 * a few. Nobody waits for one. But for the setup, all of it is for any context.
 */
#ifndef NW_EXAMINE_H
#define NW_EXAMINE_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#include "analysis/look.h"
#include "watchdog/incident/profile.h"

extern const struct nw_code_ops nw_kernel_ops;

/* NULL if all are in use. It may not be held across a sleep. */
struct nw_look *nw_get_look(void);
void nw_put_look(struct nw_look *look);

/* At the current task. @outer_regs are as in a pulse. */
void nw_examine_own(struct nw_look *look, const struct nw_sample *sample,
		    const struct pt_regs *regs, unsigned long outer_regs);

/* At another CPU. The context is set between these steps; the first returns its frames. */
unsigned int nw_begin_look(struct nw_look *look, const struct task_struct *task,
			   const struct nw_stack *stack);
void nw_finish_look(struct nw_look *look, const struct nw_stack *stack, unsigned long outer_regs);

/* At a task that is on no CPU, under RCU. Fills in its @stack. Fails if it has run meanwhile. */
bool nw_examine_sleeper(struct nw_look *look, const struct task_struct *task,
			struct nw_stack *stack);

int nw_examine_setup(void);

#endif
