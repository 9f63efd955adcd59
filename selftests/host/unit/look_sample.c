// SPDX-License-Identifier: GPL-2.0
/* A driver that gets stuck in many ways, and the little of a kernel that it needs. */
#include "look_sample.h"

#define READ_ONCE(x)		__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define barrier()		({ asm volatile("" ::: "memory"); })

/* As if each function were in a file of its own. */
#define apart __attribute__((__noipa__))

unsigned long jiffies;

apart void kthread(void (*function)(struct acme *acme), struct acme *acme)
{
	function(acme);
	barrier();
}

apart void queued_spin_lock_slowpath(u32 *lock)
{
	while (READ_ONCE(*lock) || __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
		barrier();
}

apart void _raw_spin_lock(u32 *lock)
{
	if (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
		queued_spin_lock_slowpath(lock);
	barrier();
}

apart void _raw_spin_unlock(u32 *lock)
{
	__atomic_store_n((u8 *)lock, 0, __ATOMIC_RELEASE);
}

apart void acme_wait(struct acme *acme)
{
	while (!READ_ONCE(acme->ready))
		barrier();
}

static inline __attribute__((__always_inline__)) u32 any_of_8(u32 *words)
{
	return READ_ONCE(words[0]) | READ_ONCE(words[1]) | READ_ONCE(words[2]) |
	       READ_ONCE(words[3]) | READ_ONCE(words[4]) | READ_ONCE(words[5]) |
	       READ_ONCE(words[6]) | READ_ONCE(words[7]);
}

apart void acme_wait_for_any(struct acme *acme)
{
	while (!(any_of_8(acme->queues) | any_of_8(acme->queues + 8) |
		 any_of_8(acme->queues + 16) | any_of_8(acme->queues + 24)))
		barrier();
}

apart void acme_reset(struct acme *acme)
{
	acme_wait(acme);
	WRITE_ONCE(acme->done, 1);
}

apart void acme_flush(struct acme *acme)
{
	_raw_spin_lock(&acme->lock);
	acme_reset(acme);
	_raw_spin_unlock(&acme->lock);

	_raw_spin_lock(&acme->other_lock);
	acme->laps++;
	_raw_spin_unlock(&acme->other_lock);
	barrier();
}

apart void acme_nest(struct acme *acme)
{
	_raw_spin_lock(&acme->lock);
	_raw_spin_lock(&acme->other_lock);
	acme->laps++;
	_raw_spin_unlock(&acme->other_lock);
	_raw_spin_unlock(&acme->lock);
	barrier();
}

apart void acme_read(struct acme *acme)
{
	u32 sequence;

	do {
		while ((sequence = READ_ONCE(acme->sequence)) & 1)
			barrier();
		WRITE_ONCE(acme->done, READ_ONCE(acme->delay));
	} while (READ_ONCE(acme->sequence) != sequence);
}

apart void acme_forever(struct acme *acme)
{
	for (;;)
		WRITE_ONCE(acme->laps, acme->laps + 1);
}

apart void acme_lock_forever(struct acme *acme)
{
	_raw_spin_lock(&acme->other_lock);
	_raw_spin_unlock(&acme->other_lock);
	_raw_spin_lock(&acme->lock);
	for (;;)
		WRITE_ONCE(acme->laps, acme->laps + 1);
}

apart void acme_count(u32 count)
{
	while (count--)
		barrier();
}

apart void acme_pause(u32 ticks)
{
	unsigned long deadline = READ_ONCE(jiffies) + ticks;

	while ((long)(READ_ONCE(jiffies) - deadline) < 0)
		barrier();
}

/* Nothing in these two changes from lap to lap, so only the callee can show that it returns. */
apart void acme_retry_counted(struct acme *acme)
{
	while (!READ_ONCE(acme->ready))
		acme_count(acme->delay);
}

apart void acme_retry_timed(struct acme *acme)
{
	while (!READ_ONCE(acme->ready))
		acme_pause(acme->delay);
}

apart void acme_wait_for_each(struct acme *acme)
{
	for (u32 i = 0; i < acme->delay; i++)
		acme_wait(acme);
}

apart void acme_wait_for_any_of_each(struct acme *acme)
{
	for (u32 i = 0; i < acme->delay; i++)
		acme_wait_for_any(acme);
}

apart void acme_forever_for_each(struct acme *acme)
{
	for (u32 i = 0; i < acme->delay; i++)
		acme_forever(acme);
}
