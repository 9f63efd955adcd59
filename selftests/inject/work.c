// SPDX-License-Identifier: GPL-2.0
/* No bugs, but work of a known kind for the profiler to find. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/random.h>
#include <linux/sched.h>

#include "work.h"

static u64 burst_ns;

/* With interrupts on. */
static noinline void inject_toil(const struct fault *fault)
{
	while (!fault_is_over(fault)) {
		burn();
		cond_resched();
	}
}

/* For @us on average, so that no two CPUs stay in step by chance. */
static __always_inline void spend(unsigned int us)
{
	u64 end_ns = ktime_get_mono_fast_ns() + us * (500 + get_random_u32() % 1000);

	while (ktime_get_mono_fast_ns() < end_ns)
		barrier();
}

/* Returns how long that took, and adds the wait to @waited_ns. */
static noinline __noclone u64 inject_contended(unsigned int us, u64 *waited_ns)
{
	static DEFINE_RAW_SPINLOCK(lock);
	u64 start_ns = ktime_get_mono_fast_ns();

	raw_spin_lock(&lock);
	*waited_ns += ktime_get_mono_fast_ns() - start_ns;
	spend(us);
	raw_spin_unlock(&lock);
	return ktime_get_mono_fast_ns() - start_ns;
}

/* Holds a lock for ARG microseconds with interrupts off, and then works for twice as long. */
static noinline void inject_contend(const struct fault *fault)
{
	u64 start_ns = ktime_get_mono_fast_ns(), masked_ns = 0, waited_ns = 0;

	while (!fault_is_over(fault)) {
		local_irq_disable();
		masked_ns += inject_contended(fault->arg, &waited_ns);
		local_irq_enable();
		spend(2 * fault->arg);
		cond_resched();
	}
	pr_info("contend waited for %llu and had interrupts off for %llu of %llu ms\n",
		waited_ns / NSEC_PER_MSEC, masked_ns / NSEC_PER_MSEC,
		(ktime_get_mono_fast_ns() - start_ns) / NSEC_PER_MSEC);
}

static noinline void inject_softirq_burst(struct tasklet_struct *tasklet)
{
	u64 end_ns = ktime_get_mono_fast_ns() + burst_ns;

	while (ktime_get_mono_fast_ns() < end_ns)
		burn();
}

static DECLARE_TASKLET(burst, inject_softirq_burst);

static void inject_raise(void *unused)
{
	tasklet_schedule(&burst);
}

/* Interrupts CPU ARG now and then, and leaves it a softirq to run. */
static void raise_bursts(const struct fault *fault, unsigned long burst_us, unsigned long every_us)
{
	burst_ns = burst_us * NSEC_PER_USEC;
	inject_begun();
	while (!fault_is_over(fault)) {
		smp_call_function_single(fault->arg, inject_raise, NULL, true);
		usleep_range(every_us, every_us + 1000);
	}
	tasklet_kill(&burst);
}

static void inject_softirqs(const struct fault *fault)
{
	raise_bursts(fault, 2000, 5000);
}

static void inject_long_softirqs(const struct fault *fault)
{
	raise_bursts(fault, 15000, 30000);
}

static void inject_slow_call(void *unused)
{
	u64 end_ns = ktime_get_mono_fast_ns() + 500 * NSEC_PER_USEC;

	while (ktime_get_mono_fast_ns() < end_ns)
		burn();
}

/* Nearly all that CPU ARG then does is to handle interrupts, but it is mostly idle. */
static void inject_slow_calls(const struct fault *fault)
{
	inject_begun();
	while (!fault_is_over(fault)) {
		smp_call_function_single(fault->arg, inject_slow_call, NULL, true);
		usleep_range(2000, 3000);
	}
}

const struct bug work_bugs[] = {
	{ "toil", inject_toil },
	{ "contend", inject_contend },
	{ "softirqs", inject_softirqs },
	{ "long_softirqs", inject_long_softirqs },
	{ "slow_calls", inject_slow_calls },
	{}
};
