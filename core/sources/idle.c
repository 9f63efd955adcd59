// SPDX-License-Identifier: GPL-2.0
/*
 * The samples of idle time, under the cycles source.
 *
 * A counter stops while its CPU is halted and goes on while it polls, and nothing says
 * which an idle CPU does. But the kernel knows how long the CPU has been idle. Whatever
 * part of that no sample stands for yet goes to the next heartbeat that finds it idle.
 */
#include <linux/kernel_stat.h>
#include <linux/tick.h>

#include "clock.h"
#include "idle.h"
#include "pulse.h"

/* Waking a CPU more often than this would make it a busy one. */
#define MIN_PERIOD_NS	(500ULL * NSEC_PER_USEC)

struct idle {
	u64 total_ns;	/* the kernel's count of idle time, at the last heartbeat */
	u64 grown_ns;	/* when that was last seen to grow */
	u64 exempt_ns;	/* the part of it that no pulse has to stand for */
};

static DEFINE_PER_CPU(struct idle, idles);

static u64 idle_time_ns(unsigned int cpu)
{
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);

	/* Where the tick never stops, it is the tick that counts. */
	if (idle_us == U64_MAX)
		return kcpustat_cpu(cpu).cpustat[CPUTIME_IDLE] +
		       kcpustat_cpu(cpu).cpustat[CPUTIME_IOWAIT];
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

static u64 weighed_ns(void)
{
	return READ_ONCE(this_cpu_ptr(&nw_sampled_time)->idle_ns);
}

void nw_idle_start(void)
{
	struct idle *idle = this_cpu_ptr(&idles);

	idle->total_ns = idle_time_ns(smp_processor_id());
	idle->exempt_ns = idle->total_ns - weighed_ns();
}

u64 nw_idle_sample(struct pt_regs *regs, u64 overflow_period_ns, u32 *seed, u64 now)
{
	const struct nw_rates *rates = nw_own_rates();
	struct idle *idle = this_cpu_ptr(&idles);
	u64 total_ns = idle_time_ns(smp_processor_id());
	u64 period_ns = max(rates->sample_ns, MIN_PERIOD_NS);
	s64 owed_ns = total_ns - idle->exempt_ns - weighed_ns();

	if (total_ns != idle->total_ns)
		idle->grown_ns = now;
	idle->total_ns = total_ns;
	/* With the overflows' period, a slower session keeps the same share of both kinds. */
	if (owed_ns >= (s64)period_ns / 2 && is_idle_task(current) && !in_serving_softirq())
		nw_pulse(regs, now, overflow_period_ns, owed_ns, NMIWATCH_SAMPLE_CYCLES);
	/* A CPU that stays busy is spared the interrupts. */
	return now < idle->grown_ns + rates->beat_ns ? now + nw_jitter(seed, period_ns) : U64_MAX;
}
