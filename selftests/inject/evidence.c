// SPDX-License-Identifier: GPL-2.0
/*
 * Holders that are hard to tie to their lock, which is inside an allocated object. It is a bare
 * one, so that neither lockdep nor the preempt count gives them away.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/swab.h>

#include "compat.h"
#include "evidence.h"

#define NR_OWNERS	5
#define CALLEE_MS	100
#define PEEK_MS		8
#define PEEK_GAP_MS	4

struct inject_object {
	u64 settings[9];
	arch_spinlock_t lock;
	u64 statistics[50];
};

/* The holder makes it, and frees it once its waiter is through. */
static struct inject_object *object;
static atomic_t users;

static __always_inline struct inject_object *make_object(void)
{
	struct inject_object *made = kzalloc(sizeof(*made), GFP_KERNEL | __GFP_NOFAIL);

	atomic_set(&users, 1);
	WRITE_ONCE(object, made);
	return made;
}

static __always_inline void put_object(struct inject_object *used)
{
	if (atomic_dec_and_test(&users))
		kfree(used);
}

static noinline void inject_wait_for_object(const struct fault *fault)
{
	struct inject_object *used = READ_ONCE(object);

	atomic_inc(&users);
	local_irq_disable();
	inject_begun();
	arch_spin_lock(&used->lock);
	arch_spin_unlock(&used->lock);
	local_irq_enable();
	put_object(used);
}

/* The analysis does not follow a byte swap. */
static __always_inline unsigned long disguise(unsigned long address)
{
	OPTIMIZER_HIDE_VAR(address);
	address = swab64(address);
	OPTIMIZER_HIDE_VAR(address);
	return address;
}

/* Leaves no pointer to the object behind, in a register or on the stack. */
static noinline unsigned long inject_take_object(void)
{
	struct inject_object *made = make_object();

	preempt_disable();
	arch_spin_lock(&made->lock);
	return disguise((unsigned long)made);
}

static noinline void inject_hold_unseen(const struct fault *fault)
{
	unsigned long hidden = inject_take_object();
	struct inject_object *held;

	inject_begun();
	burn_until_over(fault);
	held = (void *)disguise(hidden);
	arch_spin_unlock(&held->lock);
	preempt_enable();
	put_object(held);
}

/* With ARG the kernel knows that the sleep is atomic. */
static noinline void inject_sleep_on_lock(const struct fault *fault)
{
	struct inject_object *made = make_object();

	if (fault->arg)
		preempt_disable();
	arch_spin_lock(&made->lock);
	msleep(20);
	inject_begun();
	while (!fault_is_over(fault))
		msleep(100);
	arch_spin_unlock(&made->lock);
	put_object(made);
}

static void inject_sleeper(const struct fault *fault)
{
	inject_in_thread(inject_sleep_on_lock, fault);
}

static void inject_leave_locked(const struct fault *fault)
{
	arch_spin_lock(&make_object()->lock);
	preempt_disable();
}

/* Its thread exits with the lock. This one only cleans up, through a pointer that it hides. */
static void inject_leak(const struct fault *fault)
{
	struct inject_object *leaked;
	unsigned long hidden;

	inject_in_thread(inject_leave_locked, fault);
	hidden = disguise((unsigned long)READ_ONCE(object));
	inject_begun();
	while (!fault_is_over(fault))
		msleep(20);
	leaked = (void *)disguise(hidden);
	preempt_disable();
	arch_spin_unlock(&leaked->lock);
	preempt_enable();
	put_object(leaked);
}

static enum hrtimer_restart inject_peek(struct hrtimer *timer)
{
	u64 end_ns = ktime_get_mono_fast_ns() + PEEK_MS * NSEC_PER_MSEC;
	arch_spinlock_t *lock = &READ_ONCE(object)->lock;

	while (ktime_get_mono_fast_ns() < end_ns) {
		barrier_data(lock);
		burn();
	}
	hrtimer_set_expires(timer, ktime_add_ms(ktime_get(), PEEK_GAP_MS));
	return HRTIMER_RESTART;
}

/* It holds nothing, but is mostly in short interrupts that have the lock's address. */
static noinline void inject_onlooker(const struct fault *fault)
{
	static struct hrtimer timer;

	hrtimer_setup(&timer, inject_peek, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	preempt_disable();
	inject_begun();
	hrtimer_start(&timer, ms_to_ktime(PEEK_GAP_MS), HRTIMER_MODE_REL_PINNED_HARD);
	burn_until_over(fault);
	preempt_enable();
	hrtimer_cancel(&timer);
}

static int answer;
static bool asked;

/* It is stuck until another CPU has polled for ARG milliseconds, and then sleeps. */
static noinline void inject_answer_late(const struct fault *fault)
{
	struct fault stuck;

	WRITE_ONCE(answer, 0);
	WRITE_ONCE(asked, false);
	local_irq_disable();
	inject_begun();
	while (!READ_ONCE(asked) && !fault_is_over(fault))
		burn();
	stuck = fault_within(fault, fault->arg);
	burn_until_over(&stuck);
	local_irq_enable();
	while (!fault_is_over(fault))
		msleep(20);
	WRITE_ONCE(answer, 1);
}

static noinline void inject_await_answer(const struct fault *fault)
{
	local_irq_disable();
	inject_begun();
	WRITE_ONCE(asked, true);
	while (!READ_ONCE(answer))
		cpu_relax();
	local_irq_enable();
}

/* Every sample is at the one slow instruction, or just after it. */
static noinline void inject_slow_instruction(const struct fault *fault)
{
	int releases = fault->releases;

	local_irq_disable();
	inject_begun();
	while (atomic_read(&inject_releases) == releases)
		cpu_relax();
	local_irq_enable();
}

static noinline bool inject_shared_callee(const struct fault *fault)
{
	u64 end_ns = ktime_get_mono_fast_ns() + CALLEE_MS * NSEC_PER_MSEC;

	while (ktime_get_mono_fast_ns() < end_ns)
		burn();
	return atomic_read(&inject_releases) != fault->releases;
}

#define OWNER(nr)								\
static noinline void inject_owner_##nr(const struct fault *fault)		\
{										\
	local_irq_disable();							\
	inject_begun();								\
	while (!inject_shared_callee(fault))					\
		udelay((nr) + 1);						\
	local_irq_enable();							\
}

OWNER(0)
OWNER(1)
OWNER(2)
OWNER(3)
OWNER(4)

/* ARG picks one of five loops round the same callee, which returns after 100 ms. */
static void inject_slow_callee(const struct fault *fault)
{
	static void (*const owners[NR_OWNERS])(const struct fault *fault) = {
		inject_owner_0, inject_owner_1, inject_owner_2, inject_owner_3, inject_owner_4,
	};

	owners[fault->arg % NR_OWNERS](fault);
}

const struct bug evidence_bugs[] = {
	{ "wait_for_object", inject_wait_for_object },
	{ "hold_unseen", inject_hold_unseen },
	{ "onlooker", inject_onlooker },
	{ "sleeper", inject_sleeper },
	{ "leak", inject_leak },
	{ "answer_late", inject_answer_late },
	{ "await_answer", inject_await_answer },
	{ "slow_instruction", inject_slow_instruction },
	{ "slow_callee", inject_slow_callee },
	{}
};
