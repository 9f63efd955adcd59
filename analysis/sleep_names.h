/* SPDX-License-Identifier: GPL-2.0 */
/* What the names of the kernel's own functions say about a task that sleeps. */
#ifndef NW_ANALYSIS_SLEEP_NAMES_H
#define NW_ANALYSIS_SLEEP_NAMES_H

#include "graph.h"

/*
 * The kernel's ways to wait. One is built on another, so a stack has several. Up to
 * NW_WAIT_RT_MUTEX, a later one says more than an earlier. Of the rest, the innermost counts.
 */
enum nw_wait_kind {
	NW_WAIT_NONE,
	NW_WAIT_EVENT,
	NW_WAIT_TIME,
	NW_WAIT_COMPLETION,
	NW_WAIT_IO,
	/* Under PREEMPT_RT, that is also a spinlock, and an rwlock is built like an rwsem. */
	NW_WAIT_RT_MUTEX,

	NW_WAIT_MUTEX,
	NW_WAIT_RWSEM,
	NW_WAIT_PERCPU_RWSEM,
	NW_WAIT_SEMAPHORE,
	NW_WAIT_WORK,
	NW_WAIT_WORKQUEUE,
	NW_WAIT_KTHREAD_WORK,
	NW_WAIT_KTHREAD,
	NW_WAIT_RCU,
	NW_WAIT_STOP,
	NW_WAIT_IRQ_THREAD,
	NW_WAIT_HOTPLUG_THREAD,
	/* These have an owner that cannot be found, so the waiter is not to blame either. */
	NW_WAIT_SRCU,
	NW_WAIT_CALLBACK,
	NW_WAIT_OTHER_LOCK,
	NW_WAIT_KINDS
};

/* NW_WAIT_NONE unless the function is one of those, or the scheduler's. */
enum nw_wait_kind nw_wait_kind_of(const char *name);

/* The kind of a wait that is @so_far, and has been called by one that is @outer. */
static inline enum nw_wait_kind nw_join_waits(enum nw_wait_kind so_far, enum nw_wait_kind outer)
{
	return so_far <= NW_WAIT_RT_MUTEX && outer > so_far ? outer : so_far;
}

enum nw_resource nw_resource_of_wait(enum nw_wait_kind kind);

/* What a call does to a sleeping lock, or else to the thread; NW_CALLEE_PLAIN for neither. */
enum nw_callee nw_sleeping_callee_of(const char *name);

/* The way from an interrupt into the scheduler. */
bool nw_is_irq_preemption(const char *name);

/* Code under this function may hold a runqueue's lock, or wait for one. */
bool nw_has_runqueue_lock(const char *name);

/* A task that sleeps in this function has nothing to do, or is on its way to user space. */
bool nw_is_at_rest(const char *name);

/* It reads from a pipe, a socket or a terminal. */
bool nw_waits_for_input(const char *name);

/* It waits for a process there, uninterruptibly, for as long as that likes. */
bool nw_waits_for_process(const char *name);

#endif
