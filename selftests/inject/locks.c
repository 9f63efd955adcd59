// SPDX-License-Identifier: GPL-2.0
/* Bugs with spinning locks. ARG picks one of the three spinlocks, where it says nothing else. */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "locks.h"

#define NR_LOCKS	3
#define PILE_UP_MS	100

static raw_spinlock_t inject_locks[NR_LOCKS] = {
	__RAW_SPIN_LOCK_UNLOCKED(inject_locks[0]),
	__RAW_SPIN_LOCK_UNLOCKED(inject_locks[1]),
	__RAW_SPIN_LOCK_UNLOCKED(inject_locks[2]),
};

static DEFINE_RWLOCK(inject_rwlock);

static atomic_t waiters;

/* A bit for each lock whose holder cannot get to the unlock by itself. */
static unsigned long stranded;

/* A pointer, as to a lock in an object, and not an index that the compiler can keep instead. */
static __always_inline raw_spinlock_t *lock_of(const struct fault *fault)
{
	raw_spinlock_t *lock = &inject_locks[fault->arg % NR_LOCKS];

	OPTIMIZER_HIDE_VAR(lock);
	return lock;
}

/* Spinlock debugging would report these bugs itself, and turn lockdep off. */
static __always_inline void set_owned(raw_spinlock_t *lock, bool owned)
{
#ifdef CONFIG_DEBUG_SPINLOCK
	WRITE_ONCE(lock->owner, owned ? current : SPINLOCK_OWNER_INIT);
	WRITE_ONCE(lock->owner_cpu, owned ? raw_smp_processor_id() : -1);
#endif
}

static __always_inline void strand(raw_spinlock_t *lock)
{
	set_owned(lock, false);
	set_bit(lock - inject_locks, &stranded);
}

/* Locks it again if inject_rescue() has unlocked it behind our back. */
static __always_inline void unstrand(raw_spinlock_t *lock)
{
	if (!test_and_clear_bit(lock - inject_locks, &stranded))
		arch_spin_lock(&lock->raw_lock);
	set_owned(lock, true);
}

/* Before Linux 6.11 there is only the class of devices' mutexes, which no handler may take. */
#ifndef lockdep_set_notrack_class
#define lockdep_set_notrack_class lockdep_set_novalidate_class
#endif

void inject_hide_locks(void)
{
	for (int i = 0; i < NR_LOCKS; i++)
		lockdep_set_notrack_class(&inject_locks[i]);
}

bool inject_has_waiter(void)
{
	return atomic_read(&waiters);
}

void inject_rescue(void)
{
	for (int i = 0; i < NR_LOCKS; i++) {
		if (test_and_clear_bit(i, &stranded))
			arch_spin_unlock(&inject_locks[i].raw_lock);
	}
}

static noinline void inject_hold(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);

	raw_spin_lock(lock);
	inject_begun();
	burn_until_over(fault);
	raw_spin_unlock(lock);
}

static noinline void inject_hold_masked(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);

	raw_spin_lock_irq(lock);
	inject_begun();
	burn_until_over(fault);
	raw_spin_unlock_irq(lock);
}

static noinline __noclone void inject_brief_step(void)
{
	for (int i = 0; i < 8; i++)
		barrier();
}

/* On x86 part of its time is in a retpoline. */
static noinline void inject_indirect(const struct fault *fault)
{
	void (*step)(void) = inject_brief_step;
	raw_spinlock_t *lock = lock_of(fault);

	OPTIMIZER_HIDE_VAR(step);
	raw_spin_lock_irq(lock);
	inject_begun();
	while (!fault_is_over(fault)) {
		for (int i = 0; i < 100; i++)
			step();
	}
	raw_spin_unlock_irq(lock);
}

#ifdef CONFIG_ARM64
/* As a vCPU that its host has stopped: it takes no pseudo-NMI either. */
static noinline void inject_hold_deaf(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);

	raw_spin_lock_irq(lock);
	asm volatile("msr daifset, #3");
	inject_begun();
	burn_until_over(fault);
	asm volatile("msr daifclr, #3");
	raw_spin_unlock_irq(lock);
}

/* As on a core whose counters stop in WFE, which is where a waiter sits. */
static noinline void inject_wait_in_wfe(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);
	unsigned long flags;
	u64 counters;

	local_irq_save(flags);
	counters = read_sysreg(pmcntenset_el0);
	write_sysreg(counters, pmcntenclr_el0);
	inject_begun();
	raw_spin_lock(lock);
	write_sysreg(counters, pmcntenset_el0);
	raw_spin_unlock_irqrestore(lock, flags);
}

static struct fault handler_fault;

static void inject_wfe_handler(struct irq_work *work)
{
	inject_wait_in_wfe(&handler_fault);
}

static void inject_handler_in_wfe(const struct fault *fault)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_wfe_handler);

	handler_fault = *fault;
	irq_work_queue(&work);
	irq_work_sync(&work);
}
#endif

static void inject_hog(const struct fault *fault)
{
	inject_in_thread(inject_hold, fault);
}

static noinline void inject_wait(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);
	unsigned long flags;

	local_irq_save(flags);
	inject_begun();
	atomic_inc(&waiters);
	raw_spin_lock(lock);
	atomic_dec(&waiters);
	raw_spin_unlock_irqrestore(lock, flags);
}

/* Keeps interrupts off for ARG ms after its wait for the first lock. */
static noinline void inject_wait_then_spin(const struct fault *fault)
{
	struct fault part;

	raw_spin_lock_irq(&inject_locks[0]);
	part = fault_within(fault, fault->arg);
	burn_until_over(&part);
	raw_spin_unlock_irq(&inject_locks[0]);
}

static noinline void inject_wait_open(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);

	inject_begun();
	raw_spin_lock(lock);
	raw_spin_unlock(lock);
	/* Or the unlock is a tail call, and this function is like any other waiter. */
	barrier();
}

static noinline void inject_oops(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);
	int *nowhere = NULL;

	OPTIMIZER_HIDE_VAR(nowhere);
	raw_spin_lock(lock);
	strand(lock);
	WRITE_ONCE(*nowhere, 0);
	raw_spin_unlock(lock);
}

static void inject_die(const struct fault *fault)
{
	inject_in_thread(inject_oops, fault);
}

static __always_inline void take_both(const struct fault *fault, raw_spinlock_t *first,
				      raw_spinlock_t *second)
{
	raw_spin_lock_irq(first);
	strand(first);
	inject_begun();
	while (!raw_spin_is_locked(second) && !fault_is_over(fault))
		burn();
	raw_spin_lock(second);
	raw_spin_unlock(second);
	unstrand(first);
	raw_spin_unlock_irq(first);
}

static noinline void inject_ab(const struct fault *fault)
{
	take_both(fault, &inject_locks[0], &inject_locks[1]);
}

static noinline void inject_ba(const struct fault *fault)
{
	take_both(fault, &inject_locks[1], &inject_locks[0]);
}

static noinline void inject_lock_in_handler(struct irq_work *work)
{
	raw_spin_lock(&inject_locks[0]);
	raw_spin_unlock(&inject_locks[0]);
	/* Or the unlock is a tail call. */
	barrier();
}

/* Holds lock 0 with interrupts on. Once ARG CPUs have piled up, an interrupt takes it too. */
static noinline void inject_forget_irqsave(const struct fault *fault)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_lock_in_handler);
	struct fault pause;

	raw_spin_lock(&inject_locks[0]);
	strand(&inject_locks[0]);
	inject_begun();
	while (atomic_read(&waiters) < fault->arg && !fault_is_over(fault))
		burn();
	pause = fault_within(fault, PILE_UP_MS);
	burn_until_over(&pause);
	irq_work_queue(&work);
	while (irq_work_is_busy(&work))
		burn();
	unstrand(&inject_locks[0]);
	raw_spin_unlock(&inject_locks[0]);
}

static void inject_interrupt_softirq(struct tasklet_struct *tasklet)
{
	struct irq_work work = IRQ_WORK_INIT_HARD(inject_lock_in_handler);

	inject_begun();
	irq_work_queue(&work);
	while (irq_work_is_busy(&work))
		burn();
}

/* The same with a softirq between the two, and the lock's address only in a register. */
static noinline void inject_forget_under_softirq(const struct fault *fault)
{
	static DECLARE_TASKLET(tasklet, inject_interrupt_softirq);
	raw_spinlock_t *lock = lock_of(fault);

	raw_spin_lock(lock);
	strand(lock);
	tasklet_schedule(&tasklet);
	burn_until_over(fault);
	unstrand(lock);
	raw_spin_unlock(lock);
	tasklet_kill(&tasklet);
}

static noinline void inject_lock_twice(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault), *again = lock;

	OPTIMIZER_HIDE_VAR(again);
	raw_spin_lock_irq(lock);
	strand(lock);
	inject_begun();
	raw_spin_lock(again);
	raw_spin_unlock(again);
	unstrand(lock);
	raw_spin_unlock_irq(lock);
}

/* The same, but left for spinlock debugging to report. That turns lockdep off for good. */
static noinline void inject_recurse(const struct fault *fault)
{
	raw_spinlock_t *lock = lock_of(fault);

	raw_spin_lock(lock);
	set_bit(lock - inject_locks, &stranded);
	inject_begun();
	raw_spin_lock(lock);
	raw_spin_unlock(lock);
	unstrand(lock);
	raw_spin_unlock(lock);
}

static noinline void inject_hold_read(const struct fault *fault)
{
	read_lock(&inject_rwlock);
	inject_begun();
	burn_until_over(fault);
	read_unlock(&inject_rwlock);
}

static noinline void inject_wait_write(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	write_lock(&inject_rwlock);
	write_unlock(&inject_rwlock);
	local_irq_enable();
}

const struct bug lock_bugs[] = {
	{ "hold", inject_hold },
	{ "hold_masked", inject_hold_masked },
	{ "indirect", inject_indirect },
#ifdef CONFIG_ARM64
	{ "hold_deaf", inject_hold_deaf },
	{ "wait_in_wfe", inject_wait_in_wfe },
	{ "handler_in_wfe", inject_handler_in_wfe },
#endif
	{ "hog", inject_hog },
	{ "wait", inject_wait },
	{ "wait_then_spin", inject_wait_then_spin },
	{ "wait_open", inject_wait_open },
	{ "die", inject_die },
	{ "ab", inject_ab },
	{ "ba", inject_ba },
	{ "forget_irqsave", inject_forget_irqsave },
	{ "forget_under_softirq", inject_forget_under_softirq },
	{ "lock_twice", inject_lock_twice },
	{ "recurse", inject_recurse },
	{ "hold_read", inject_hold_read },
	{ "wait_write", inject_wait_write },
	{}
};
