// SPDX-License-Identifier: GPL-2.0
/*
 * No kernel that we run on says for all locks which one a task waits for. But the waiter has the
 * lock's address in a register that its callees have saved, and its place in the lock's queue on
 * its stack. So each word of the stack is tried as a lock, and is the one if its queue leads back
 * to that stack.
 */
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/semaphore.h>

#include "compat/locks.h"

/* The low bits of an owner, in every kind of lock. */
#define OWNER_FLAGS		7ULL
#define MUTEX_HAS_WAITERS	BIT(0)
#define RWSEM_WRITE_LOCKED	BIT(0)
#define RWSEM_HAS_WAITERS	BIT(1)
#define RWSEM_READER_SHIFT	8

/* In struct rt_mutex_waiter the lock follows the task, within so many words. */
#define RT_WAITER_WORDS		16

/* Each of 2,000 waiters is not to go through all the others. */
#define SHORT_QUEUE		16
#define LONG_QUEUE		65536

/* The first word of either is the first waiter, or else null or its own address. */
#ifdef NW_HAS_FIRST_WAITER
#define QUEUE first_waiter
#else
#define QUEUE wait_list
#endif

enum membership { ABSENT, PRESENT, TOO_LONG };

#define count_of(rwsem) nw_field_of(rwsem, struct rw_semaphore, count)

static u64 queue_of(enum nw_lock_type type, u64 lock)
{
	switch (type) {
#ifndef CONFIG_PREEMPT_RT
	case NW_LOCK_MUTEX:
		return nw_field_of(lock, struct mutex, owner) & MUTEX_HAS_WAITERS ?
		       lock + offsetof(struct mutex, QUEUE) : 0;
	case NW_LOCK_RWSEM:
		return count_of(lock) & RWSEM_HAS_WAITERS ?
		       lock + offsetof(struct rw_semaphore, QUEUE) : 0;
#endif
	case NW_LOCK_PERCPU_RWSEM:
		return nw_u32_at(lock + offsetof(struct percpu_rw_semaphore, block)) == 1 ?
		       lock + offsetof(struct percpu_rw_semaphore, waiters.head) : 0;
	case NW_LOCK_SEMAPHORE:
		return nw_u32_at(lock + offsetof(struct semaphore, count)) ? 0 :
		       lock + offsetof(struct semaphore, QUEUE);
	default:
		return 0;
	}
}

/* The task that has @node of a queue on its stack, or zero. */
static u64 waiter_at(enum nw_lock_type type, u64 node)
{
	u64 entry = node - offsetof(struct wait_queue_entry, entry);
	u64 task = type == NW_LOCK_PERCPU_RWSEM ?
		   nw_field_of(entry, struct wait_queue_entry, private) :
		   nw_word_at(node + sizeof(struct list_head));

	return nw_stack_has(task, node) ? task : 0;
}

static enum membership search_queue(enum nw_lock_type type, u64 lock,
				    const struct nw_sleeper *sleeper, unsigned int limit)
{
	u64 queue = queue_of(type, lock), first = nw_word_at(queue), node = first;

	/* A waiter's own links would pass for a queue too. */
	if (!waiter_at(type, first) || waiter_at(type, queue) ||
	    waiter_at(type, queue - sizeof(u64)))
		return ABSENT;
	while (limit--) {
		if (nw_is_on_stack(sleeper, node))
			return PRESENT;
		node = nw_word_at(node);
		if (!node || node == first)
			return ABSENT;
		cond_resched();
	}
	return TOO_LONG;
}

/* @long_one gets a lock whose queue is too long, or U64_MAX if there are several. */
static u64 search_stack(enum nw_lock_type type, const struct nw_sleeper *sleeper,
			unsigned int limit, u64 *long_one)
{
	*long_one = 0;
	for (unsigned int i = 0; i < nw_near_words(sleeper); i++) {
		u64 lock = sleeper->words[i];

		switch (lock == *long_one ? ABSENT : search_queue(type, lock, sleeper, limit)) {
		case PRESENT:
			return lock;
		case TOO_LONG:
			*long_one = *long_one ? U64_MAX : lock;
			break;
		case ABSENT:
			break;
		}
	}
	return 0;
}

/* The address of the word with the task in the rt_mutex_waiter at @waiter, or zero. */
static u64 rt_waiters_task(u64 waiter)
{
	for (u64 at = waiter; waiter && at < waiter + RT_WAITER_WORDS * sizeof(u64);
	     at += sizeof(u64)) {
		if (!nw_stack_has(nw_word_at(at), waiter))
			continue;
		/* It is that only if the lock that follows has waiters. */
		if (nw_field_of(nw_word_at(at + sizeof(u64)), struct rt_mutex_base, waiters))
			return at;
	}
	return 0;
}

static u64 awaited_rt_mutex(const struct nw_sleeper *sleeper)
{
	u64 at = rt_waiters_task(sleeper->rt_waiter);

	return nw_word_at(at) == sleeper->task ? nw_word_at(at + sizeof(u64)) : 0;
}

static u64 turn_of(u64 owner, u64 waiter)
{
	return owner + hash_64(waiter + nw_field_of(waiter, struct task_struct, nvcsw), 64);
}

static struct nw_lock_state read_rt_mutex(u64 lock)
{
	u64 owner = nw_field_of(lock, struct rt_mutex_base, owner) & ~OWNER_FLAGS;
	u64 node = nw_field_of(lock, struct rt_mutex_base, waiters.rb_leftmost);
	u64 first = nw_word_at(rt_waiters_task(node));

	return (struct nw_lock_state) { owner, .first = first, .turn = turn_of(owner, first) };
}

#ifdef CONFIG_PREEMPT_RT
#define RWSEM_RT_MUTEX offsetof(struct rw_semaphore, rwbase.rtmutex)

/* A writer takes the rt_mutex, and then waits for the readers to leave. */
static unsigned int readers_of(u64 lock)
{
	u32 readers = nw_u32_at(lock + offsetof(struct rw_semaphore, rwbase.readers));

	return readers < WRITER_BIAS ? readers : 0;
}

static u64 awaited_rwsem(const struct nw_sleeper *sleeper)
{
	u64 lock = awaited_rt_mutex(sleeper);

	if (lock)
		return lock - RWSEM_RT_MUTEX;
	for (unsigned int i = 0; i < nw_near_words(sleeper); i++) {
		lock = sleeper->words[i];
		if (readers_of(lock) && read_rt_mutex(lock + RWSEM_RT_MUTEX).owner == sleeper->task)
			return lock;
	}
	return 0;
}

static struct nw_lock_state read_rwsem(u64 lock)
{
	struct nw_lock_state state = read_rt_mutex(lock + RWSEM_RT_MUTEX);

	state.readers = readers_of(lock);
	if (!state.readers)
		return state;
	return (struct nw_lock_state) {
		0, true, state.readers, state.owner, turn_of(0, state.owner),
	};
}
#endif

u64 nw_find_awaited_lock(enum nw_lock_type type, const struct nw_sleeper *sleeper)
{
	u64 lock, long_one;

#ifdef CONFIG_PREEMPT_RT
	if (type == NW_LOCK_RWSEM)
		return awaited_rwsem(sleeper);
	if (type == NW_LOCK_MUTEX)
		return awaited_rt_mutex(sleeper);
#endif
	if (type == NW_LOCK_RT_MUTEX)
		return awaited_rt_mutex(sleeper);
	lock = search_stack(type, sleeper, SHORT_QUEUE, &long_one);
	if (!lock && long_one == U64_MAX)
		return search_stack(type, sleeper, LONG_QUEUE, &long_one);
	return lock ?: long_one;
}

struct nw_lock_state nw_read_lock(enum nw_lock_type type, u64 lock)
{
	struct nw_lock_state state = {};

	switch (type) {
#ifdef CONFIG_PREEMPT_RT
	case NW_LOCK_RWSEM:
		return read_rwsem(lock);
	case NW_LOCK_MUTEX:
		return read_rt_mutex(lock);
#else
	case NW_LOCK_RWSEM:
		state.owner = nw_field_of(lock, struct rw_semaphore, owner) & ~OWNER_FLAGS;
		state.shared = !(count_of(lock) & RWSEM_WRITE_LOCKED);
		state.readers = count_of(lock) >> RWSEM_READER_SHIFT;
		break;
	case NW_LOCK_MUTEX:
		state.owner = nw_field_of(lock, struct mutex, owner) & ~OWNER_FLAGS;
		break;
#endif
	case NW_LOCK_RT_MUTEX:
		return read_rt_mutex(lock);
	default:
		state.shared = true;
	}
	state.first = waiter_at(type, nw_word_at(queue_of(type, lock)));
	state.turn = turn_of(state.shared ? 0 : state.owner, state.first);
	return state;
}

bool nw_is_frozen_filesystem(u64 lock, char *name, size_t size)
{
	for (int level = 0; level < SB_FREEZE_LEVELS; level++) {
		u64 sb = lock - offsetof(struct super_block, s_writers.rw_sem) -
			 level * sizeof(struct percpu_rw_semaphore);
		u64 root = nw_field_of(sb, struct super_block, s_root);
		u16 frozen = nw_number_at(sb + offsetof(struct super_block, s_writers.frozen), 2);

		if (frozen != SB_FREEZE_COMPLETE || nw_field_of(root, struct dentry, d_sb) != sb)
			continue;
		for (size_t i = 0; i < size; i++)
			name[i] = nw_number_at(sb + offsetof(struct super_block, s_id) + i, 1);
		return true;
	}
	return false;
}
