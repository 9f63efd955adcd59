// SPDX-License-Identifier: GPL-2.0
/* Each CPU's thread. The header has the protocol. */
#include <linux/delay.h>
#include <linux/smpboot.h>

#include "client.h"
#include "clock.h"
#include "health.h"
#include "thread.h"

enum { TODO_APPLY, TODO_WORK };

struct requests {
	unsigned long todo;	/* set by anyone and cleared by the thread, atomically */
	atomic_t wanted;	/* counts kicks */
	int applied;		/* the value of @wanted that has been applied; the thread's */
};

static DEFINE_PER_CPU(struct requests, requests);
static DEFINE_PER_CPU(struct task_struct *, threads);
static void (*apply_kick)(unsigned int cpu);

bool nw_has_work(unsigned int cpu)
{
	return READ_ONCE(per_cpu(requests, cpu).todo);
}

void nw_wake_thread(void)
{
	lockdep_assert_irqs_disabled();
	lockdep_assert_once(!in_nmi());
	/* Pairs with the smp_mb__after_atomic() in nw_kick(). */
	smp_mb();
	if (READ_ONCE(this_cpu_ptr(&requests)->todo))
		wake_up_process(this_cpu_read(threads));
}

void nw_queue_work(void)
{
	set_bit(TODO_WORK, &this_cpu_ptr(&requests)->todo);
	nw_wake_thread();
}

void nw_kick(unsigned int cpu)
{
	struct requests *its = per_cpu_ptr(&requests, cpu);

	lockdep_assert_once(!in_nmi());
	/* Fully ordered; pairs with the acquire in thread_run(). */
	atomic_inc_return(&its->wanted);
	set_bit(TODO_APPLY, &its->todo);
	/* Pairs with the smp_mb() in nw_wake_thread(). */
	smp_mb__after_atomic();
	if (nw_is_healthy(cpu, nw_now()))
		wake_up_process(per_cpu(threads, cpu));
}

void nw_kick_all(void)
{
	unsigned int cpu;

	/* Pairs with the kick in bring_up(): we see that CPU online, or it sees our stores. */
	smp_mb();
	for_each_online_cpu(cpu) {
		if (nw_is_online(cpu))
			nw_kick(cpu);
	}
}

void nw_kick_healthy_other(void)
{
	unsigned int other = nw_healthy_other(smp_processor_id(), nw_now());

	if (other < nr_cpu_ids)
		nw_kick(other);
}

bool nw_is_kicked(unsigned int cpu)
{
	struct requests *its = per_cpu_ptr(&requests, cpu);

	/* Pairs with the release in thread_run(). */
	return nw_is_online(cpu) && smp_load_acquire(&its->applied) != atomic_read(&its->wanted);
}

static void wait_until_applied(unsigned int cpu, u64 until_ns)
{
	might_sleep();
	while (nw_is_kicked(cpu) && nw_now() < until_ns)
		usleep_range(500, 1000);
}

void nw_settle(void)
{
	u64 until_ns = nw_now() + NSEC_PER_SEC;
	unsigned int cpu;

	for_each_online_cpu(cpu)
		wait_until_applied(cpu, until_ns);
}

void nw_kick_and_settle_here(void)
{
	u64 until_ns = nw_now() + NSEC_PER_SEC;
	unsigned int cpu = raw_smp_processor_id();

	nw_kick(cpu);
	wait_until_applied(cpu, until_ns);
	wait_until_applied(nw_buddy_of(cpu), until_ns);
}

static void thread_setup(unsigned int cpu)
{
	/* A busy machine is when reports and knobs matter most. */
	sched_set_fifo(current);
}

static int thread_should_run(unsigned int cpu)
{
	return nw_has_work(cpu);
}

static void thread_run(unsigned int cpu)
{
	struct requests *own = per_cpu_ptr(&requests, cpu);

	if (test_and_clear_bit(TODO_WORK, &own->todo)) {
		nw_for_each_client(client) {
			if (client->work)
				client->work();
		}
	}
	if (test_and_clear_bit(TODO_APPLY, &own->todo)) {
		/* Pairs with the increment in nw_kick(). */
		int wanted = atomic_read_acquire(&own->wanted);

		apply_kick(cpu);
		/* Pairs with the acquire in nw_is_kicked(). */
		smp_store_release(&own->applied, wanted);
	}
}

static struct smp_hotplug_thread thread_desc = {
	.store = &threads,
	.setup = thread_setup,
	.thread_should_run = thread_should_run,
	.thread_fn = thread_run,
	.thread_comm = "nmiwatch/%u",
};

int nw_threads_setup(void (*apply)(unsigned int cpu))
{
	apply_kick = apply;
	return smpboot_register_percpu_thread(&thread_desc);
}

void nw_threads_shutdown(void)
{
	smpboot_unregister_percpu_thread(&thread_desc);
}
