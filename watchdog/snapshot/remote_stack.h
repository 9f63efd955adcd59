/* SPDX-License-Identifier: GPL-2.0 */
/* The stack of a CPU that takes no NMI, reconstructed from its memory. */
#ifndef NW_REMOTE_STACK_H
#define NW_REMOTE_STACK_H

#include <linux/sched.h>

#include "watchdog/incident/profile.h"

/**
 * struct nw_remote_stack - the calls that have left a frame record
 * @stack: as in a sample. The first frame is the first byte of the innermost function, or if that
 *	was called through a register, the return address into its caller. The innermost calls may
 *	have returned, and a function that makes no frame record does not show.
 * @records: what x29 is while each frame's function runs; zero if that is unknown
 * @outer_regs: the address of the registers that the innermost interrupt of the kernel saved, or 0
 */
struct nw_remote_stack {
	struct nw_stack stack;
	u64 records[NW_STACK_DEPTH];
	unsigned long outer_regs;
};

/* In the heartbeat: note where this CPU's IRQ stack and idle task are. Neither is exported. */
void nw_note_stacks(void);

/*
 * For a @cpu that gives no pulse, and @task on it, under RCU; NULL for its idle task. Returns
 * false, and leaves no frames, if there is any doubt, or if the CPU may be idle or in user space.
 * It takes no lock, and its time is bounded.
 */
bool nw_read_remote_stack(struct nw_remote_stack *to, unsigned int cpu,
			  const struct task_struct *task);

#endif
