// SPDX-License-Identifier: GPL-2.0
/* An ordinary interrupt for an overdue CPU, which tells a dead timer from a stuck CPU. */
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "core/cpu.h"

/**
 * struct knock - the interrupt that is on its way to a CPU
 * @call: belongs to whoever has set @sent
 * @sent: set by a buddy, cleared by the target
 */
struct knock {
	call_single_data_t call;
	atomic_t sent;
};

static DEFINE_PER_CPU_ALIGNED(struct knock, knocks);

static void answer(void *unused)
{
	struct nw_cpu *c = nw_this_cpu();

	/* Pairs with the exchange in nw_knock(). */
	atomic_set_release(&this_cpu_ptr(&knocks)->sent, 0);
	if (in_hardirq() && get_irq_regs())
		nw_pulse_unweighted(c, get_irq_regs(), nw_now());
	nw_catch_up();
}

void nw_knock(unsigned int cpu)
{
	struct knock *knock = per_cpu_ptr(&knocks, cpu);

	if (atomic_read(&knock->sent) || atomic_xchg(&knock->sent, 1))
		return;
	INIT_CSD(&knock->call, answer, NULL);
	if (smp_call_function_single_async(cpu, &knock->call))
		atomic_set(&knock->sent, 0);
}

/* Wait for every CPU to begin the interrupt that runs its knock, and to end it. */
void nw_knocks_drain(void)
{
	kick_all_cpus_sync();
	synchronize_rcu();
}
