// SPDX-License-Identifier: GPL-2.0
/* Taking a pulse: from registers to a sample in the history, and on to the users. */
#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "arch.h"
#include "cpu.h"

/* A longer gap between timed pulses is a paused VM, not work of this CPU's. */
#define MAX_GAP_PERIODS	4

#define HISTORY_TRIES	4

static void hold(struct nw_cpu *c)
{
	WRITE_ONCE(c->pulse_seq, c->pulse_seq + 1);
	/* Pairs with the barriers in nw_pulse_sync() and nw_history(). */
	smp_mb();
}

static void release(struct nw_cpu *c)
{
	/* Pairs with the acquire in nw_pulse_sync(). */
	smp_store_release(&c->pulse_seq, c->pulse_seq + 1);
}

void nw_pulse_hold(void)
{
	hold(nw_this_cpu());
}

void nw_pulse_release(void)
{
	release(nw_this_cpu());
}

void nw_pulse_sync(void)
{
	unsigned int cpu;

	/* A pulse that we do not see sees our caller's stores; see nw_pulse_hold(). */
	smp_mb();
	for_each_possible_cpu(cpu) {
		unsigned int *seq = &nw_cpu(cpu)->pulse_seq;
		/* Both loads pair with nw_pulse_release(). */
		unsigned int seen = smp_load_acquire(seq);

		while ((seen & 1) && smp_load_acquire(seq) == seen) /* as above */
			usleep_range(50, 200);
	}
}

void nw_hurry(u64 period_ns)
{
	WRITE_ONCE(nw_this_cpu()->hurry_ns, period_ns);
}

void nw_set_stuck(bool stuck)
{
	struct nw_cpu *c = nw_this_cpu();

	if (stuck != nw_is_stuck(c))
		WRITE_ONCE(c->stuck_seq, c->stuck_seq + 1);
}

u64 nw_last_pulse_ns(unsigned int cpu)
{
	return READ_ONCE(nw_cpu(cpu)->last_pulse_ns);
}

bool nw_history(unsigned int cpu, unsigned int age, struct nw_sample *sample)
{
	struct nw_cpu *c = nw_cpu(cpu);

	for (int try = 0; try < HISTORY_TRIES; try++) {
		/* Pairs with the release in pulse(). */
		u64 index = smp_load_acquire(&c->pulses);

		if (age >= index)
			return false;
		index -= age + 1;
		/* A torn copy is caught below. */
		data_race(*sample = c->history[index % NW_HISTORY_LEN]);
		/* Pairs with nw_pulse_hold(): whoever overwrote the slot has counted up to it. */
		smp_rmb();
		if (READ_ONCE(c->pulses) - index < NW_HISTORY_LEN)
			return true;
	}
	return false;
}

const struct nw_sample *nw_own_history(unsigned int age)
{
	struct nw_cpu *c = nw_this_cpu();

	if (age >= min_t(u64, c->pulses, NW_HISTORY_LEN))
		return NULL;
	return &c->history[(c->pulses - age - 1) % NW_HISTORY_LEN];
}

static inline enum nmiwatch_context kernel_context(bool masked)
{
	/*
	 * One level is the pulse's own. arm64 counts two for an NMI that finds
	 * interrupts on, which they never are in a handler.
	 */
	if (masked && hardirq_count() > HARDIRQ_OFFSET)
		return NMIWATCH_CONTEXT_HARDIRQ;
	if (in_serving_softirq())
		return NMIWATCH_CONTEXT_SOFTIRQ;
	if (current->flags & PF_VCPU)
		return NMIWATCH_CONTEXT_GUEST;
	return is_idle_task(current) ? NMIWATCH_CONTEXT_IDLE : NMIWATCH_CONTEXT_TASK;
}

static __always_inline void take_sample(struct nw_sample *sample, struct pt_regs *regs, u64 now,
					u8 flags, unsigned long *outer_regs)
{
	unsigned int max = READ_ONCE(nw_max_stack), count = 0;
	bool masked = nw_arch_masked(regs);

	sample->time_ns = now;
	sample->pid = current->tgid;
	sample->tid = current->pid;
	memcpy(sample->comm, current->comm, NW_COMM_LEN - 1);
	if (user_mode(regs)) {
		sample->context = NMIWATCH_CONTEXT_USER;
	} else {
		sample->context = kernel_context(masked);
		count = nw_arch_unwind(sample->frames, max, regs, outer_regs);
	}
	sample->nr_frames = min(count, max);
	sample->flags = flags | (masked ? NMIWATCH_SAMPLE_MASKED : 0) |
			(in_nmi() ? NMIWATCH_SAMPLE_NMI : 0) |
			(count > max ? NMIWATCH_SAMPLE_TRUNCATED : 0);
}

unsigned long nw_take_sample(struct nw_sample *sample, struct pt_regs *regs)
{
	unsigned long outer_regs = 0;

	take_sample(sample, regs, nw_now(), 0, &outer_regs);
	return outer_regs;
}

static void read_counters(struct nw_cpu *c, u64 now)
{
	/* Pairs with the release in nw_counters_choose(). */
	bool wanted = smp_load_acquire(&nw_counters_wanted);

	c->reading.time_ns = now;
	/* Once more after the last has gone, to mark the gap. */
	if (wanted || c->counted)
		nw_counters_read(&c->reading);
	c->counted = wanted;
}

static void pulse(struct nw_cpu *c, struct pt_regs *regs, u64 now, u64 period_ns, u64 weight_ns,
		  u8 flags)
{
	struct nw_sample *sample;
	struct nw_pulse p;

	if (!period_ns || (READ_ONCE(c->pulse_seq) & 1))
		return;
	hold(c);

	sample = &c->history[c->pulses % NW_HISTORY_LEN];
	p = (struct nw_pulse) {
		.regs = regs, .sample = sample, .reading = &c->reading,
		.period_ns = period_ns, .weight_ns = weight_ns,
	};
	read_counters(c, now);
	take_sample(sample, regs, now, flags, &p.outer_regs);
	/* Pairs with the acquire in nw_history(). */
	smp_store_release(&c->pulses, c->pulses + 1);
	WRITE_ONCE(c->last_pulse_ns, now);
	if (in_nmi())
		WRITE_ONCE(c->nmi_pulses, c->nmi_pulses + 1);
	if (weight_ns)
		c->weighed_ns = now;
	if (sample->context == NMIWATCH_CONTEXT_IDLE)
		WRITE_ONCE(c->idle.weighed_ns, c->idle.weighed_ns + weight_ns);

	for (const struct nw_user *const *user = nw_users; *user; user++)
		(*user)->pulse(&p);
	release(c);
}

void nw_pulse_cycles(struct nw_cpu *c, struct pt_regs *regs, u64 now, u64 period_ns, u64 weight_ns)
{
	pulse(c, regs, now, period_ns, weight_ns, NMIWATCH_SAMPLE_CYCLES);
}

/* A pulse that a timer caused, here or on a buddy, stands for the time since the last. */
void nw_pulse_timed(struct nw_cpu *c, struct pt_regs *regs, u64 now)
{
	u64 period_ns = nw_period_ns(c);
	s64 max_gap_ns = max_t(u64, MAX_GAP_PERIODS * period_ns, NW_MIN_PAUSE_NS);

	pulse(c, regs, now, period_ns, clamp_t(s64, now - c->weighed_ns, 1, max_gap_ns), 0);
}

void nw_pulse_unweighted(struct nw_cpu *c, struct pt_regs *regs, u64 now)
{
	pulse(c, regs, now, nw_period_ns(c), 0, 0);
}
