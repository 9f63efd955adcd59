// SPDX-License-Identifier: GPL-2.0
/*
 * Samples that wait for no CPU to take interrupts.
 *
 * A buddy can sample a CPU only while it has interrupts on itself. That skews the profile if the
 * two mask them in step, as they do round one lock. No mask holds up the dead-man timer, but each
 * of its NMIs costs several exits to the hypervisor. So it is used only while that is needed:
 *
 * 1. A buddy whose heartbeats keep being held up puts the CPU that it samples on the list.
 * 2. From its next heartbeat on, CPU 0 arms the timer for each sample. In its NMI it sends one to
 *    those on the list.
 * 3. Each puts off the buddy's own. So the buddy takes over if CPU 0's vCPU is not running.
 *
 * Nothing is ordered: a race costs one sample too many or too few.
 */
#include <linux/bitops.h>
#include <linux/sched.h>
#include <asm/irq_regs.h>

#include "arch/nmi.h"
#include "arch/unmask.h"
#include "health.h"
#include "rate.h"
#include "relay.h"

/* Of the last 64 heartbeats. A buddy cannot skew a share by more than it is held up itself. */
#define MIN_HELD_UP	4
#define JITTER_NS	(2 * NSEC_PER_USEC)

#define STAY_NS		NSEC_PER_SEC

/* These leave CPU 0 most of its time. */
#define MIN_PERIOD_NS	(200 * NSEC_PER_USEC)
#define REST_PER_CPU_NS	(20 * NSEC_PER_USEC)

/* As a buddy. Only its heartbeat touches it. */
struct lateness {
	u64 least_ns;	/* of late, what a heartbeat takes to come when nothing holds it up */
	u64 held_up;	/* a bit for each of the last ones */
};

struct target {
	u64 wanted_until_ns;	/* by its buddy */
	u64 served_until_ns;	/* by CPU 0, like the next */
	u64 owed_ns;		/* the ticks that no sample stands for yet */
};

static DEFINE_PER_CPU(struct lateness, latenesses);
static DEFINE_PER_CPU(struct target, targets);
static struct cpumask listed __read_mostly;

/* Zero unless a session has a buddy sample it, at a rate that the timer can keep up. */
static u64 period_of(unsigned int cpu)
{
	const struct nw_rates *rates = nw_rates(cpu);
	u64 period_ns = nw_fair_period_ns(rates);

	return nw_source(cpu) == NW_SOURCE_TIMER && READ_ONCE(rates->sample_ns) &&
	       period_ns >= MIN_PERIOD_NS ? period_ns : 0;
}

/* A heartbeat that does not find code which has just unmasked was late for another reason. */
static bool is_often_held_up(u64 now)
{
	u64 late_ns = now - min(now, nw_deadline_ns(smp_processor_id()));
	struct lateness *own = this_cpu_ptr(&latenesses);
	struct pt_regs *regs = get_irq_regs();
	bool in_kernel = regs && !user_mode(regs) && !(current->flags & PF_VCPU) &&
			 (!is_idle_task(current) || softirq_count());

	own->least_ns = min_not_zero(late_ns, own->least_ns + own->least_ns / 256);
	own->held_up <<= 1;
	if (in_kernel && late_ns > 2 * own->least_ns + JITTER_NS)
		own->held_up |= nw_has_just_unmasked(regs);
	return hweight64(own->held_up) >= MIN_HELD_UP;
}

static void add_to_list(unsigned int cpu, u64 now)
{
	WRITE_ONCE(per_cpu(targets, cpu).wanted_until_ns, now + STAY_NS);
	if (!cpumask_test_cpu(cpu, &listed))
		cpumask_set_cpu(cpu, &listed);
}

u64 nw_relay_visit(unsigned int cpu, u64 now)
{
	if (!period_of(cpu) || !nw_has_deadman())
		return 0;
	if (is_often_held_up(now)) {
		add_to_list(cpu, now);
		/*
		 * Or its buddy's NMIs would keep merging with the timer's. Each time that leaves a
		 * credit for a stray, and the next NMI from outside would be taken for that.
		 */
		add_to_list(0, now);
	}
	return READ_ONCE(per_cpu(targets, cpu).served_until_ns);
}

u64 nw_relay_period_ns(u64 now)
{
	u64 least_ns = 0, rest_ns = 0;
	unsigned int cpu;

	for_each_cpu(cpu, &listed) {
		u64 period_ns = period_of(cpu);

		if (!period_ns || now > READ_ONCE(per_cpu(targets, cpu).wanted_until_ns)) {
			cpumask_clear_cpu(cpu, &listed);
			continue;
		}
		least_ns = min_not_zero(least_ns, period_ns);
		rest_ns += REST_PER_CPU_NS;
	}
	return max(least_ns, rest_ns);
}

bool nw_relay_tick(u64 tick_ns, u64 now)
{
	bool own = false;
	unsigned int cpu;

	for_each_cpu(cpu, &listed) {
		struct target *target = per_cpu_ptr(&targets, cpu);
		u64 period_ns = period_of(cpu);

		/* A stuck CPU gets the NMIs that the watchdog needs. */
		if (!period_ns || nw_is_overdue(cpu, now))
			continue;
		period_ns = max(period_ns, tick_ns);
		target->owed_ns += tick_ns;
		if (target->owed_ns < period_ns)
			continue;
		target->owed_ns %= period_ns;
		WRITE_ONCE(target->served_until_ns, now + period_ns * 7 / 4);
		if (cpu)
			nw_arch_send_nmi(cpu);
		else
			own = true;
	}
	return own;
}
