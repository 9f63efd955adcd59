/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of a kernel with many CPUs as the printer and the health of CPUs need. It is included
 * ahead of every file. One thread plays all CPUs, so nothing here has to be atomic.
 */
#ifndef UNIT_SMP_KERNEL_H
#define UNIT_SMP_KERNEL_H

#include <errno.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>
#include <sys/types.h>

#define MAX_CPUS	1024
#define BITS_PER_LONG	64

extern unsigned int nr_cpu_ids, this_cpu;
extern u64 clock_ns;
extern bool in_printer;

#define __percpu
#define __read_mostly
#define noinline
#define IS_ENABLED(option)		1
#define BIT_ULL(nr)			(1ULL << (nr))
#define KERN_CRIT			""
#define KERN_WARNING			""
#define min_not_zero(a, b)		(min((a) - 1, (b) - 1) + 1)
#define array_size(count, size)		((count) * (size))
#define struct_size(p, member, count)	(sizeof(*(p)) + (count) * sizeof(*(p)->member))

#define lockdep_assert_once(condition)	do {} while (0)
#define lockdep_assert_irqs_disabled()	do {} while (0)
#define in_nmi()			(!in_printer)
#define local_irq_save(flags)		((flags) = 0)
#define local_irq_restore(flags)	((void)(flags))
#define in_task()			true
#define ktime_get_mono_fast_ns()	clock_ns

#define OPTIMIZER_HIDE_VAR(var)
#define READ_ONCE(x)			__atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value)		__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define data_race(access)		(access)
#define smp_mb()			do {} while (0)
#define smp_rmb()			do {} while (0)
#define smp_mb__before_atomic()		do {} while (0)
#define smp_mb__after_atomic()		do {} while (0)
#define smp_load_acquire(p)		READ_ONCE(*(p))
#define smp_store_release(p, value)	WRITE_ONCE(*(p), value)
#define smp_store_mb(x, value)		WRITE_ONCE(x, value)
#define xchg(p, value)			__sync_lock_test_and_set(p, value)
#define cmpxchg(p, old, new)		__sync_val_compare_and_swap(p, old, new)

#define atomic_t			int
#define atomic64_t			s64
#define atomic_read(p)			READ_ONCE(*(p))
#define atomic_read_acquire(p)		READ_ONCE(*(p))
#define atomic_try_cmpxchg(p, old, new)	__sync_bool_compare_and_swap(p, *(old), new)
#define atomic_inc_return_release(p)	__sync_add_and_fetch(p, 1)
#define atomic64_read(p)		READ_ONCE(*(p))
#define atomic64_cmpxchg(p, old, new)	cmpxchg(p, old, new)
#define atomic64_inc(p)			__sync_add_and_fetch(p, 1)
#define atomic64_inc_return(p)		__sync_add_and_fetch(p, 1)
#define atomic64_fetch_inc(p)		__sync_fetch_and_add(p, 1)

static inline bool test_bit(unsigned int nr, const unsigned long *words)
{
	return READ_ONCE(words[nr / BITS_PER_LONG]) & BIT(nr % BITS_PER_LONG);
}

/* Returns what it was. */
static inline bool assign_bit(unsigned int nr, unsigned long *words, bool value)
{
	unsigned long *word = words + nr / BITS_PER_LONG, bit = BIT(nr % BITS_PER_LONG);

	return (value ? __sync_fetch_and_or(word, bit) : __sync_fetch_and_and(word, ~bit)) & bit;
}

#define set_bit(nr, words)	assign_bit(nr, words, true)
#define clear_bit(nr, words)	assign_bit(nr, words, false)
#define test_and_set_bit_lock	set_bit
#define test_and_clear_bit	clear_bit
#define clear_bit_unlock	clear_bit
#define test_bit_acquire	test_bit

static inline unsigned int find_last_bit(const unsigned long *words, unsigned int size)
{
	for (unsigned int nr = size; nr--;) {
		if (test_bit(nr, words))
			return nr;
	}
	return size;
}

struct cpumask {
	unsigned long bits[MAX_CPUS / BITS_PER_LONG];
};

/* It counts as one step. The kernel's reads 16 words at most for 1,024 CPUs. */
unsigned int cpumask_next(int cpu, const struct cpumask *mask);

#define cpumask_bits(mask)		((mask)->bits)
#define cpumask_first(mask)		cpumask_next(-1, mask)
#define cpumask_last(mask)		find_last_bit((mask)->bits, nr_cpu_ids)
#define cpumask_empty(mask)		(cpumask_first(mask) == nr_cpu_ids)
#define cpumask_clear(mask)		memset(mask, 0, sizeof(struct cpumask))
#define cpumask_test_cpu(cpu, mask)	test_bit(cpu, (mask)->bits)
#define cpumask_set_cpu(cpu, mask)	set_bit(cpu, (mask)->bits)
#define cpumask_clear_cpu(cpu, mask)	clear_bit(cpu, (mask)->bits)
#define __cpumask_set_cpu		cpumask_set_cpu
#define cpu_online(cpu)			true
#define smp_processor_id()		this_cpu
#define raw_smp_processor_id()		this_cpu
#define for_each_possible_cpu(cpu)	for ((cpu) = 0; (cpu) < nr_cpu_ids; (cpu)++)
#define for_each_online_cpu		for_each_possible_cpu
#define for_each_cpu(cpu, mask) \
	for ((cpu) = -1; (cpu) = cpumask_next(cpu, mask), (cpu) < nr_cpu_ids;)

/* A per-CPU variable is an array. Its address, unlike an allocated one, must be taken off again. */
#define DEFINE_PER_CPU(type, name)	typeof(type) name[MAX_CPUS]
#define DECLARE_PER_CPU(type, name)	extern DEFINE_PER_CPU(type, name)
#define is_array(x) \
	(!__builtin_types_compatible_p(typeof(x), typeof(1 ? (x) : (x))))
#define per_cpu_ptr(p, cpu)		(__builtin_choose_expr(is_array(*(p)), *(p), p) + (cpu))
#define per_cpu(name, cpu)		((name)[cpu])
#define this_cpu_ptr(p)			per_cpu_ptr(p, this_cpu)
#define raw_cpu_ptr			this_cpu_ptr

struct pt_regs {
	unsigned long ip;
};

struct task_struct {
	pid_t pid;
	unsigned long nvcsw, nivcsw;
};

extern struct task_struct *current;

bool vcpu_is_preempted(unsigned int cpu);

/* No irq_work runs, and no line is held back. */
struct irq_work {
	void (*func)(struct irq_work *work);
};

#define IRQ_WORK_INIT_HARD(function)	((struct irq_work) { function })
#define irq_work_queue(work)		do {} while (0)
#define irq_work_sync(work)		do {} while (0)

struct ratelimit_state {
	int unused;
};

#define RATELIMIT_STATE_INIT_FLAGS(...)	{}
#define __ratelimit(state)		(!(state)->unused)

#endif
