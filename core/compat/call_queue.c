// SPDX-License-Identifier: GPL-2.0
/*
 * call_single_queue is not exported, so the setup looks for it. It turns interrupts off, has a
 * worker on another CPU send it a call, and searches its own per-CPU area for the word that points
 * at that call. A second call must then show up in the same word.
 *
 * The calls go to the CPU that runs the setup, because a call cannot be taken back from a CPU that
 * is stuck, and a work item can. Waits are counted in steps: with interrupts off, or beside a stuck
 * CPU, the clock may stand still.
 */
#include <linux/delay.h>
#include <linux/kernel_stat.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/smp.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "arch/inspect.h"
#include "compat/call_queue.h"
#include "sleep.h"

#define MAX_ENTRIES	64
#define MAX_DISTANCE	SZ_512K

#define MAX_SENDERS	4
#define START_STEPS	25
#define START_STEP_US	200
#define MAX_ROUNDS	100
#define MAX_SEARCHES	4
#define SEND_STEPS	50
#define SEND_STEP_US	10

/* From kstat to the head of the queue; zero if unknown. Written as the module comes. */
static long head_distance;

struct experiment {
	struct work_struct sender;
	unsigned int cpu;		/* runs the setup, and gets the calls */
	call_single_data_t *wanted;	/* set by the setup, and taken by either side */
	call_single_data_t *sent;	/* cleared by the setup, and set by the sender */
	bool started;			/* set by the sender */
	bool over;			/* set by the setup */
};

static bool peek(void *to, const void *from, size_t size)
{
	return nw_is_ram((unsigned long)from) && nw_is_ram((unsigned long)from + size - 1) &&
	       !copy_from_kernel_nofault(to, from, size);
}

static const void *word_at(unsigned int cpu, long distance)
{
	const void *word;

	return peek(&word, (void *)&kstat_cpu(cpu) + distance, sizeof(word)) ? word : NULL;
}

static bool leads_to(const void *entry, u64 address)
{
	struct __call_single_node node;

	for (int i = 0; i < MAX_ENTRIES && entry && peek(&node, entry, sizeof(node)); i++) {
		unsigned int type = node.u_flags & CSD_FLAG_TYPE_MASK;

		/* Wake-ups and irq_work are queued there too. */
		if ((type == CSD_TYPE_SYNC || type == CSD_TYPE_ASYNC) &&
		    address - (unsigned long)entry < sizeof(call_single_data_t))
			return true;
		entry = node.llist.next;
	}
	return false;
}

bool nw_sees_call_queues(void)
{
	return head_distance;
}

bool nw_call_is_queued(unsigned int cpu, u64 address)
{
	if (!head_distance || cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return false;
	/* An entry that is run and sent again meanwhile leads into another CPU's queue. */
	for (int walks = 0; walks < 2; walks++) {
		if (!leads_to(word_at(cpu, head_distance), address))
			return false;
	}
	return true;
}

static void do_nothing(void *unused)
{
}

static void send_calls(struct work_struct *work)
{
	struct experiment *test = container_of(work, struct experiment, sender);

	WRITE_ONCE(test->started, true);
	while (!READ_ONCE(test->over)) {
		call_single_data_t *call = xchg(&test->wanted, NULL);

		if (call && !smp_call_function_single_async(test->cpu, call)) {
			/* Pairs with smp_load_acquire() in get_call(). */
			smp_store_release(&test->sent, call);
		}
		cond_resched();
		cpu_relax();
	}
}

/* Returns whether @call is now in this CPU's queue. If not, it may still come. */
static bool get_call(struct experiment *test, call_single_data_t *call)
{
	lockdep_assert_irqs_disabled();
	WRITE_ONCE(test->sent, NULL);
	/* Pairs with xchg() in send_calls(). */
	smp_store_release(&test->wanted, call);
	for (int i = 0; i < SEND_STEPS; i++) {
		udelay(SEND_STEP_US);
		/* Pairs with smp_store_release() in send_calls(). */
		if (smp_load_acquire(&test->sent) == call)
			return true;
	}
	WRITE_ONCE(test->wanted, NULL);
	return false;
}

/* The head has a cache line to itself, in a section that follows kstat's. */
static long search(unsigned int cpu, const call_single_data_t *call)
{
	long distance = SMP_CACHE_BYTES - (unsigned long)&kstat_cpu(cpu) % SMP_CACHE_BYTES;

	for (; distance < MAX_DISTANCE; distance += SMP_CACHE_BYTES) {
		if (word_at(cpu, distance) == call)
			return distance;
	}
	return 0;
}

/* A round fails if the sender is late, or if another call gets in front of ours. */
static void run_rounds(struct experiment *test, call_single_data_t calls[2])
{
	unsigned int searches = 0;
	long candidate = 0;

	for (int i = 0; i < MAX_ROUNDS && !head_distance; i++) {
		call_single_data_t *call = &calls[!!candidate];

		if (!candidate && searches == MAX_SEARCHES)
			return;
		local_irq_disable();
		if (get_call(test, call)) {
			if (!candidate) {
				candidate = search(test->cpu, call);
				searches++;
			} else if (word_at(test->cpu, candidate) == call) {
				head_distance = candidate;
			} else {
				candidate = 0;
			}
		}
		local_irq_enable();
		cond_resched();
	}
}

static void try_sender(unsigned int sender)
{
	static call_single_data_t calls[2] = { { .func = do_nothing }, { .func = do_nothing } };
	struct experiment test = { .cpu = smp_processor_id() };

	INIT_WORK_ONSTACK(&test.sender, send_calls);
	queue_work_on(sender, system_highpri_wq, &test.sender);
	for (int i = 0; i < START_STEPS && !READ_ONCE(test.started); i++)
		nw_sleep_us(START_STEP_US, START_STEP_US + START_STEP_US / 4);
	if (READ_ONCE(test.started))
		run_rounds(&test, calls);
	WRITE_ONCE(test.over, true);
	cancel_work_sync(&test.sender);
	destroy_work_on_stack(&test.sender);

	/* Only this CPU has to answer. */
	for (int i = 0; i < ARRAY_SIZE(calls); i++) {
		while (READ_ONCE(calls[i].node.u_flags) & CSD_FLAG_LOCK)
			cpu_relax();
	}
}

/* The online CPU that follows @cpu, in a circle that leaves out this one; @cpu if there is none. */
static unsigned int next_sender(unsigned int cpu)
{
	for (unsigned int i = 1; i < nr_cpu_ids; i++) {
		unsigned int next = (cpu + i) % nr_cpu_ids;

		if (next != smp_processor_id() && cpu_online(next))
			return next;
	}
	return cpu;
}

void nw_call_queue_setup(void)
{
	unsigned int sender;

	migrate_disable();
	sender = smp_processor_id();
	for (int i = 0; i < MAX_SENDERS && !head_distance; i++) {
		sender = next_sender(sender);
		if (sender != smp_processor_id())
			try_sender(sender);
	}
	migrate_enable();
}
