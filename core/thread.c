// SPDX-License-Identifier: GPL-2.0
/* Each CPU's thread. */
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/sched/rt.h>
#include <linux/workqueue.h>

#include "client.h"
#include "clock.h"
#include "health.h"
#include "sleep.h"
#include "thread.h"

/* How long the counter's work waits for its own CPU. */
#define PATIENCE_NS (20 * NSEC_PER_MSEC)

enum { TODO_WORK, TODO_COUNTER, BUSY };

struct thread {
	/* Set before anything is queued. */
	struct task_struct *task;
	unsigned int cpu;
	void (*tend)(unsigned int cpu);
	struct work_struct loan;
	struct irq_work wake;

	unsigned long bits;	/* its CPU sets TODO_*, and the thread does the rest */
	u64 queued_ns;		/* by its CPU: when TODO_COUNTER was set */
	unsigned long turns;	/* by the thread: how often it has been woken */
};

static DEFINE_PER_CPU(struct thread, threads);

bool nw_in_thread(void)
{
	return this_cpu_read(threads.task) == current;
}

bool nw_in_real_time_task(void)
{
	return current->prio < MAX_RT_PRIO && !nw_in_thread();
}

bool nw_other_task_has_run(struct nw_task_mark *mark)
{
	return !nw_in_thread() && nw_has_switched_beyond(mark, this_cpu_read(threads.turns));
}

static bool has_counter_work(const struct thread *thread)
{
	return READ_ONCE(thread->bits) & (BIT(TODO_COUNTER) | BIT(BUSY));
}

static int run(void *data)
{
	struct thread *own = data;

	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (!READ_ONCE(own->bits)) {
			schedule();
			WRITE_ONCE(own->turns, own->turns + 1);
		}
		__set_current_state(TASK_RUNNING);

		if (test_and_clear_bit(TODO_WORK, &own->bits)) {
			nw_for_each_client(client) {
				if (client->work)
					client->work();
			}
		}
		if (test_bit(TODO_COUNTER, &own->bits)) {
			set_bit(BUSY, &own->bits);
			/* Fully ordered: @tend sees what came before the request. */
			test_and_clear_bit(TODO_COUNTER, &own->bits);
			own->tend(own->cpu);
			clear_bit(BUSY, &own->bits);
		}
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/*
 * A worker also runs on a CPU that a real-time task owns, while that is throttled. The thread then
 * does not, though it outranks the worker. Its own CPU is suspect from the start.
 */
static bool seems_owned(const struct thread *thread, unsigned int cpu, unsigned int turn)
{
	return (!turn && cpu == thread->cpu) ||
	       (task_cpu(thread->task) == cpu && task_is_running(thread->task));
}

/* The next healthy CPU after *@tried, or @owned if there is no other. */
static unsigned int try_next(unsigned int *tried, unsigned int owned)
{
	unsigned int cpu = nw_next_in_ring(*tried);

	for (unsigned int i = 0; i < nr_cpu_ids && cpu < nr_cpu_ids; i++) {
		if (cpu != owned && nw_is_healthy(cpu, nw_now())) {
			*tried = cpu;
			return cpu;
		}
		cpu = nw_next_in_ring(cpu);
	}
	return owned;
}

/* The worker's CPU, and where that will not do, each of the others in turn. */
static void lend_cpu(struct work_struct *work)
{
	struct thread *thread = container_of(work, struct thread, loan);
	unsigned int tried = nr_cpu_ids - 1;

	for (unsigned int turn = 0; has_counter_work(thread); turn++) {
		unsigned int cpu = raw_smp_processor_id();

		if (seems_owned(thread, cpu, turn))
			cpu = try_next(&tried, cpu);
		set_cpus_allowed_ptr(thread->task, cpumask_of(cpu));
		wake_up_process(thread->task);
		nw_sleep_us(1000, 2000);
	}
	set_cpus_allowed_ptr(thread->task, cpumask_of(thread->cpu));
}

void nw_queue_work(void)
{
	struct thread *own = this_cpu_ptr(&threads);

	lockdep_assert_irqs_disabled();
	if (nw_is_online(smp_processor_id()) && !test_and_set_bit(TODO_WORK, &own->bits))
		wake_up_process(own->task);
}

static void wake(struct irq_work *work)
{
	wake_up_process(container_of(work, struct thread, wake)->task);
}

void nw_wake_thread(void)
{
	if (nw_is_online(smp_processor_id()) && current->prio >= MAX_RT_PRIO)
		irq_work_queue(&this_cpu_ptr(&threads)->wake);
}

void nw_queue_counter_work(void)
{
	struct thread *own = this_cpu_ptr(&threads);

	lockdep_assert_irqs_disabled();
	if (test_and_set_bit(TODO_COUNTER, &own->bits))
		return;
	own->queued_ns = nw_now();
	if (nw_in_real_time_task() && num_online_cpus() > 1)
		queue_work(system_dfl_wq, &own->loan);
	else
		wake_up_process(own->task);
}

void nw_check_thread(u64 now)
{
	struct thread *own = this_cpu_ptr(&threads);

	if (has_counter_work(own) && now > own->queued_ns + PATIENCE_NS &&
	    task_is_running(own->task) && !nw_in_thread())
		queue_work(system_dfl_wq, &own->loan);
}

int nw_thread_start(unsigned int cpu, void (*tend)(unsigned int cpu))
{
	struct thread *thread = per_cpu_ptr(&threads, cpu);
	struct task_struct *task = kthread_create_on_cpu(run, thread, cpu, "nmiwatch/%u");

	if (IS_ERR(task))
		return PTR_ERR(task);
	*thread = (struct thread) { .task = task, .cpu = cpu, .tend = tend };
	INIT_WORK(&thread->loan, lend_cpu);
	thread->wake = IRQ_WORK_INIT_HARD(wake);
	/* A busy machine is when reports matter most. */
	sched_set_fifo(task);
	wake_up_process(task);
	return 0;
}

void nw_thread_stop(unsigned int cpu)
{
	struct thread *thread = per_cpu_ptr(&threads, cpu);

	irq_work_sync(&thread->wake);
	cancel_work_sync(&thread->loan);
	set_cpus_allowed_ptr(thread->task, cpumask_of(raw_smp_processor_id()));
	kthread_stop(thread->task);
	WRITE_ONCE(thread->task, NULL);
}
