// SPDX-License-Identifier: GPL-2.0
/*
 * The samples of idle time, under the cycles source.
 *
 * A counter stops while its CPU is halted and goes on while it polls, and nothing says
 * which an idle CPU does. But the kernel knows how long the CPU has been idle. Whatever
 * part of that no sample stands for yet goes to the next heartbeat that finds it idle.
 *
 * Only the CPU itself runs this, from its heartbeat.
 */
#include <linux/kernel_stat.h>
#include <linux/tick.h>

#include "core/cpu.h"

/* Waking a CPU more often than this would make it a busy one. */
#define MIN_PERIOD_NS	(500ULL * NSEC_PER_USEC)

static u64 idle_time_ns(unsigned int cpu)
{
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);

	/* Where the tick never stops, it is the tick that counts. */
	if (idle_us == U64_MAX)
		return kcpustat_cpu(cpu).cpustat[CPUTIME_IDLE] +
		       kcpustat_cpu(cpu).cpustat[CPUTIME_IOWAIT];
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

/* Nothing is owed for the time before now. Context: Interrupts off. */
void nw_idle_start(struct nw_cpu *c)
{
	c->idle.total_ns = idle_time_ns(c->cpu);
	WRITE_ONCE(c->idle.weighed_ns, c->idle.total_ns);
}

/* Returns when to be called again. */
u64 nw_idle_sample(struct nw_cpu *c, struct pt_regs *regs, u64 now)
{
	u64 total_ns = idle_time_ns(c->cpu), period_ns = max(c->sample_ns, MIN_PERIOD_NS);
	s64 owed_ns = total_ns - READ_ONCE(c->idle.weighed_ns);

	if (total_ns != c->idle.total_ns)
		c->idle.seen_ns = now;
	c->idle.total_ns = total_ns;
	/* A reader must thin these as it does overflows, or their time would end up here. */
	if (owed_ns >= (s64)period_ns / 2 && is_idle_task(current) && !in_serving_softirq())
		nw_pulse_cycles(c, regs, now, nw_overflow_period_ns(c), owed_ns);
	/* A CPU that stays busy is spared the interrupts. */
	return now < c->idle.seen_ns + c->beat_ns ? now + nw_jitter(&c->seed, period_ns) : U64_MAX;
}
