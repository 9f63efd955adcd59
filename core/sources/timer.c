// SPDX-License-Identifier: GPL-2.0
/* The heartbeat: a CPU's sign of life, its turn as a buddy, and its pulse of last resort. */
#include <asm/irq_regs.h>

#include "core/arch.h"
#include "core/cpu.h"

u64 nw_deadline_ns(unsigned int cpu)
{
	return READ_ONCE(nw_cpu(cpu)->deadline_ns);
}

/* Keeps the mean rate when timers are a little late, and never catches up in a burst. */
u64 nw_next_sample_ns(u32 *seed, u64 due_ns, u64 period_ns, u64 now)
{
	u64 step_ns = nw_jitter(seed, period_ns);

	return due_ns <= now && now - due_ns < period_ns / 2 ? due_ns + step_ns : now + step_ns;
}

static void tell_users(struct nw_cpu *c, u64 deadline_ns)
{
	WRITE_ONCE(c->deadline_ns, deadline_ns);
	for (const struct nw_user *const *user = nw_users; *user; user++) {
		if ((*user)->beat)
			(*user)->beat();
	}
}

/* Sample this CPU where no buddy can. Returns when to do so again. */
static u64 sample_self(struct nw_cpu *c, struct pt_regs *regs, u64 period_ns, u64 now)
{
	/* A late timer ends a masked section, which a buddy samples fairly if it can. */
	bool unfair = nw_arch_can_send_nmi && num_online_cpus() > 1 &&
		      now > c->deadline_ns + period_ns;

	if (now < c->next_own_ns && c->next_own_ns < now + 2 * period_ns)
		return c->next_own_ns;
	if (!unfair)
		nw_pulse_timed(c, regs, now);
	c->next_own_ns = nw_next_sample_ns(&c->seed, c->next_own_ns, period_ns, now);
	return c->next_own_ns;
}

/* No pulse has come for a while: the source is the timer, or a counter that idle stops. */
static bool history_is_stale(const struct nw_cpu *c, u64 now)
{
	u64 limit_ns = c->source == NW_SOURCE_TIMER ? c->watch_ns / 2 : c->watch_ns * 2;

	if (c->source == NW_SOURCE_CYCLES)
		limit_ns = min_not_zero(limit_ns, c->idle_ns * 3 / 4);
	return limit_ns && now > READ_ONCE(c->last_pulse_ns) + limit_ns;
}

static enum hrtimer_restart heartbeat(struct hrtimer *timer)
{
	struct nw_cpu *c = container_of(timer, struct nw_cpu, timer);
	struct pt_regs *regs = get_irq_regs();
	u64 fast_ns = nw_fast_period_ns(c);
	u64 now = nw_now();
	bool alone;
	u64 next_ns = min(now + c->beat_ns, nw_buddy_walk(c, now, &alone));

	WRITE_ONCE(c->heartbeat_sp, (unsigned long)__builtin_frame_address(0));
	if (regs && fast_ns && c->source == NW_SOURCE_TIMER && (alone || !nw_arch_can_send_nmi))
		next_ns = min(next_ns, sample_self(c, regs, fast_ns, now));
	if (regs && c->sample_ns && c->source == NW_SOURCE_CYCLES)
		next_ns = min(next_ns, nw_idle_sample(c, regs, now));
	if (regs && history_is_stale(c, now))
		nw_pulse_unweighted(c, regs, now);
	nw_cycles_check(c, now);
	if (nw_cycles_need_attention(c, now))
		nw_kick(c->cpu);

	tell_users(c, next_ns);
	nw_catch_up();
	hrtimer_set_expires(timer, ns_to_ktime(next_ns));
	return HRTIMER_RESTART;
}

void nw_timer_init(struct nw_cpu *c)
{
	hrtimer_setup(&c->timer, heartbeat, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	c->seed = c->cpu;
}

/* Beats at once, also if it was running: this CPU's duties may have changed. */
void nw_timer_start(struct nw_cpu *c)
{
	u64 now;

	local_irq_disable();
	now = nw_now();
	tell_users(c, now);
	hrtimer_start(&c->timer, ns_to_ktime(now), HRTIMER_MODE_ABS_PINNED_HARD);
	local_irq_enable();
}

void nw_timer_stop(struct nw_cpu *c)
{
	/* Or we could be preempted with a deadline that no timer is going to meet. */
	local_irq_disable();
	hrtimer_cancel(&c->timer);
	tell_users(c, 0);
	local_irq_enable();
}
