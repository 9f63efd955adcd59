// SPDX-License-Identifier: GPL-2.0
/* An ordinary interrupt for an overdue CPU, which tells a dead timer from a stuck CPU. */
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "clock.h"
#include "ipi.h"
#include "pulse.h"
#include "thread.h"

/* The one that is on its way to a CPU. */
struct ipi {
	call_single_data_t call;	/* belongs to whoever has set @sent */
	atomic_t sent;			/* set by a buddy, cleared by the target */
};

static DEFINE_PER_CPU_ALIGNED(struct ipi, ipis);

static void receive(void *unused)
{
	/* Pairs with the exchange in nw_send_ipi(). */
	atomic_set_release(&this_cpu_ptr(&ipis)->sent, 0);
	if (in_hardirq() && get_irq_regs())
		nw_pulse_unweighted(get_irq_regs(), nw_now());
	nw_wake_thread();
}

void nw_send_ipi(unsigned int cpu)
{
	struct ipi *ipi = per_cpu_ptr(&ipis, cpu);

	/* The exchange pairs with the release in receive(). */
	if (atomic_read(&ipi->sent) || atomic_xchg(&ipi->sent, 1))
		return;
	INIT_CSD(&ipi->call, receive, NULL);
	if (smp_call_function_single_async(cpu, &ipi->call))
		atomic_set(&ipi->sent, 0);
}

/* Wait for every CPU to begin the interrupt that runs its call, and to end it. */
void nw_ipis_drain(void)
{
	kick_all_cpus_sync();
	synchronize_rcu();
}
