// SPDX-License-Identifier: GPL-2.0
/*
 * The heartbeat: a CPU's sign of life, its turn as a buddy, and its pulse of last resort.
 * It runs in a hard interrupt on that CPU, also on PREEMPT_RT.
 */
#include <linux/hrtimer.h>
#include <asm/irq_regs.h>

#include "arch/nmi.h"
#include "buddy.h"
#include "client.h"
#include "clock.h"
#include "compat/next_timer.h"
#include "deadman.h"
#include "fallback.h"
#include "health.h"
#include "history.h"
#include "memory.h"
#include "pulse.h"
#include "thread.h"
#include "timer.h"

struct heartbeat {
	struct hrtimer timer;
	u64 next_sample_ns;	/* where no buddy can sample this CPU */
	u32 seed;
};

static struct heartbeat __percpu *heartbeats;

static void tell_clients(u64 deadline_ns)
{
	lockdep_assert_irqs_disabled();
	nw_set_deadline(deadline_ns);
	nw_for_each_client(client) {
		if (client->beat)
			client->beat();
	}
}

/* Sample this CPU where no buddy can. Returns when to do so again. */
static u64 sample_self(struct heartbeat *own, struct pt_regs *regs, u64 period_ns, u64 now)
{
	/* A late timer ends a masked section, which a buddy samples fairly if it can. */
	bool unfair = NW_CAN_SEND_NMI && num_online_cpus() > 1 &&
		      now > nw_deadline_ns(smp_processor_id()) + period_ns;

	if (now < own->next_sample_ns && own->next_sample_ns < now + 2 * period_ns)
		return own->next_sample_ns;
	if (!unfair)
		nw_pulse_timed(regs, now);
	own->next_sample_ns = nw_next_sample_ns(&own->seed, own->next_sample_ns, period_ns, now);
	return own->next_sample_ns;
}

/* No pulse has come for a while: the source is the timer, or a counter that idle stops. */
static bool history_is_stale(const struct nw_rates *rates, u64 now)
{
	/* At rest a pulse only looks for hogs, so every other heartbeat will do. */
	u64 limit_ns = rates->watch_ns * (rates->source == NW_SOURCE_TIMER ? 3 : 4) / 2;

	if (rates->source == NW_SOURCE_CYCLES)
		limit_ns = min_not_zero(limit_ns, rates->idle_ns * 3 / 4);
	return limit_ns && now > nw_last_pulse_ns(smp_processor_id()) + limit_ns;
}

static enum hrtimer_restart heartbeat(struct hrtimer *timer)
{
	struct heartbeat *own = container_of(timer, struct heartbeat, timer);
	const struct nw_rates *rates = nw_own_rates();
	struct pt_regs *regs = get_irq_regs();
	u64 fair_ns = nw_fair_period_ns(rates), now = nw_now();
	bool alone;
	u64 next_ns = min(now + rates->beat_ns, nw_buddy_walk(&own->seed, now, &alone));

	if (nw_gets_outside_nmis(smp_processor_id()))
		nw_mark_time(now);
	if (regs && fair_ns && rates->source == NW_SOURCE_TIMER && (alone || !NW_CAN_SEND_NMI))
		next_ns = min(next_ns, sample_self(own, regs, fair_ns, now));
	if (regs && rates->sample_ns && rates->source == NW_SOURCE_CYCLES)
		next_ns = min(next_ns, nw_cycles_sample_idle(regs, &own->seed, now));
	if (regs && history_is_stale(rates, now))
		nw_pulse_unweighted(regs, now);
	nw_check_counter(now);
	nw_check_thread(now);

	/* A client can run a kick that was waiting, which moves the deadline again. */
	tell_clients(nw_deadman_beat(now, next_ns));
	next_ns = nw_deadline_ns(smp_processor_id());
	hrtimer_set_expires(timer, ns_to_ktime(nw_monotonic(next_ns)));
	return next_ns ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

void nw_timer_start(void)
{
	struct hrtimer *timer = &this_cpu_ptr(heartbeats)->timer;
	u64 now = nw_now();

	tell_clients(now);
	if (!hrtimer_callback_running(timer))
		hrtimer_start(timer, ns_to_ktime(nw_monotonic(now)), HRTIMER_MODE_ABS_PINNED_HARD);
	nw_note_timer_base(timer);
}

void nw_timer_stop(void)
{
	hrtimer_try_to_cancel(&this_cpu_ptr(heartbeats)->timer);
	nw_deadman_stop();
	nw_mark_time(0);
	tell_clients(0);
}

int nw_timer_setup(void)
{
	unsigned int cpu;

	heartbeats = nw_alloc_percpu(struct heartbeat);
	if (!heartbeats)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct heartbeat *its = per_cpu_ptr(heartbeats, cpu);

		hrtimer_setup(&its->timer, heartbeat, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
		its->seed = cpu;
	}
	return 0;
}
