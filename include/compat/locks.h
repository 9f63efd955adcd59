/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which sleeping lock a task waits for, and who has it. No lock is taken, and no read can fault.
 * So an answer can be torn, or be from freed memory: it counts only if a second one agrees.
 */
#ifndef NW_COMPAT_LOCKS_H
#define NW_COMPAT_LOCKS_H

#include "compat/sleeper.h"

enum nw_lock_type {
	NW_NO_LOCK,
	NW_LOCK_MUTEX,
	NW_LOCK_RWSEM,
	NW_LOCK_PERCPU_RWSEM,
	NW_LOCK_SEMAPHORE,
	NW_LOCK_RT_MUTEX,
};

/**
 * struct nw_lock_state - a lock that has waiters
 * @owner: the task that it has on record, or zero. It may have exited.
 * @shared: that is only the latest of its readers, and may have left
 * @readers: how many there are; zero if that is not known
 * @first: the task that is next in line, or zero
 * @turn: differs once the lock has been handed on, or its first waiter has had a try
 */
struct nw_lock_state {
	u64 owner;
	bool shared;
	unsigned int readers;
	u64 first;
	u64 turn;
};

/* The lock's address, or zero. May sleep. Under PREEMPT_RT an rwlock counts as an rwsem. */
u64 nw_find_awaited_lock(enum nw_lock_type type, const struct nw_sleeper *sleeper);

struct nw_lock_state nw_read_lock(enum nw_lock_type type, u64 lock);

/* Whether @lock, a percpu rwsem, is that of a frozen filesystem. If so @name gets its device's. */
bool nw_is_frozen_filesystem(u64 lock, char *name, size_t size);

#endif
