/* SPDX-License-Identifier: GPL-2.0 */
/* Neither scx_hardlockup() nor sys_info() is exported. SysRq keys lead to the same code. */
#ifndef NW_SYSRQ_H
#define NW_SYSRQ_H

#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/sysrq.h>

/*
 * Presses @key, which is among the @group of kernel.sysrq. That mask is meant for whoever sits at
 * the keyboard, so the group is enabled meanwhile. That is a plain store, unless SysRq is off
 * altogether: then it would sleep, and nothing is done.
 *
 * Context: that of the key's handler. One caller at a time.
 */
static inline void nw_press_sysrq(u8 key, int group)
{
#ifdef CONFIG_MAGIC_SYSRQ
	int mask = sysrq_mask();
	bool closed = mask && mask != 1 && !(mask & group);

	if (closed)
		sysrq_toggle_support(mask | group);
	handle_sysrq(key);
	if (closed && sysrq_mask() == (mask | group))
		sysrq_toggle_support(mask);
#endif
}

/* A BPF scheduler is told of every task, also of those that it does not run. Any context. */
static inline bool nw_has_bpf_scheduler(void)
{
	bool loaded = false;

#ifdef CONFIG_SCHED_CLASS_EXT
	rcu_read_lock();
	loaded = READ_ONCE(READ_ONCE(init_pid_ns.child_reaper)->scx.flags) & SCX_TASK_STATE_MASK;
	rcu_read_unlock();
#endif
	return loaded;
}

#endif
