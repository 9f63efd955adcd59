// SPDX-License-Identifier: GPL-2.0
/* The interrupt in which a CPU applies the latest settings. The header has the protocol. */
#include <linux/irq_work.h>
#include <linux/smp.h>

#include "clock.h"
#include "health.h"
#include "kick.h"
#include "sleep.h"

struct requests {
	call_single_data_t call;	/* from another CPU; belongs to whoever has set @sent */
	bool is_sample;			/* so does this */
	atomic_t sent;			/* cleared by the target */
	struct irq_work work;		/* from this CPU, which may be in the middle of things */
	atomic_t wanted;		/* counts kicks */
	int applied;			/* the value of @wanted that the target has applied */
};

static DEFINE_PER_CPU_ALIGNED(struct requests, requests);
static bool (*apply_kick)(void);
static void (*look_here)(bool is_sample);

static void apply_requests(struct irq_work *work)
{
	struct requests *own = container_of(work, struct requests, work);
	/* Pairs with the increment in nw_kick(). */
	int wanted = atomic_read_acquire(&own->wanted);

	if (wanted != own->applied && nw_is_online(smp_processor_id()) && apply_kick())
		smp_store_release(&own->applied, wanted);	/* pairs with nw_is_kicked() */
}

static void receive(void *unused)
{
	struct requests *own = this_cpu_ptr(&requests);
	bool is_sample = own->is_sample;

	/* Pairs with the increment in nw_kick(): we see its count, or it sends again. */
	atomic_xchg(&own->sent, 0);
	look_here(is_sample);
	apply_requests(&own->work);
}

static bool send(unsigned int cpu, bool is_sample)
{
	struct requests *its = per_cpu_ptr(&requests, cpu);

	if (atomic_read(&its->sent) || atomic_xchg(&its->sent, 1))
		return false;
	its->is_sample = is_sample;
	INIT_CSD(&its->call, receive, NULL);
	if (smp_call_function_single_async(cpu, &its->call))
		atomic_set(&its->sent, 0);
	return true;
}

void nw_send_ipi(unsigned int cpu)
{
	send(cpu, false);
}

bool nw_send_sample_ipi(unsigned int cpu)
{
	return send(cpu, true);
}

void nw_kick(unsigned int cpu)
{
	struct requests *its = per_cpu_ptr(&requests, cpu);

	lockdep_assert_once(!in_nmi());
	/* Fully ordered; pairs with the exchange in receive(). */
	atomic_inc_return(&its->wanted);
	if (cpu == get_cpu())
		irq_work_queue(&its->work);
	else
		nw_send_ipi(cpu);
	put_cpu();
}

void nw_kick_all(void)
{
	unsigned int cpu;

	/* Pairs with the kick of a CPU that comes online: we see it, or it sees our stores. */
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

	/* Pairs with the release in apply_requests(). */
	return nw_is_online(cpu) && smp_load_acquire(&its->applied) != atomic_read(&its->wanted);
}

static void wait_until_applied(unsigned int cpu, u64 until_ns)
{
	might_sleep();
	while (nw_is_kicked(cpu) && nw_now() < until_ns)
		nw_sleep_us(500, 1000);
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

void nw_kicks_setup(bool (*apply)(void), void (*look)(bool is_sample))
{
	unsigned int cpu;

	apply_kick = apply;
	look_here = look;
	for_each_possible_cpu(cpu)
		per_cpu(requests, cpu).work = IRQ_WORK_INIT_HARD(apply_requests);
}

/* Wait for every CPU to begin the interrupt that is on its way, and to end it. */
void nw_kicks_shutdown(void)
{
	unsigned int cpu;

	kick_all_cpus_sync();
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(requests, cpu).work);
	synchronize_rcu();
}
