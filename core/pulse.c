// SPDX-License-Identifier: GPL-2.0
/* Taking a pulse: from registers to a sample in the history, and on to the clients. */
#include <linux/string.h>

#include "arch/inspect.h"
#include "arch/unwind.h"
#include "client.h"
#include "clock.h"
#include "counters.h"
#include "health.h"
#include "history.h"
#include "pulse.h"
#include "pulse_lock.h"
#include "stack.h"

/* A longer gap between timed pulses is a paused VM, not work of this CPU's. */
#define MAX_GAP_PERIODS	4

DEFINE_PER_CPU(struct nw_sampled_time, nw_sampled_time);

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
	unsigned int max, count;
	bool masked = nw_arch_masked(regs);

	sample->time_ns = now;
	sample->pid = current->tgid;
	sample->tid = current->pid;
	memcpy(sample->comm, current->comm, NW_COMM_LEN);
	sample->comm[NW_COMM_LEN - 1] = '\0';
	sample->flags = flags | (masked ? NMIWATCH_SAMPLE_MASKED : 0) |
			(in_nmi() ? NMIWATCH_SAMPLE_NMI : 0);
	if (user_mode(regs)) {
		sample->context = NMIWATCH_CONTEXT_USER;
		sample->nr_frames = 0;
		return;
	}
	sample->context = kernel_context(masked);
	max = READ_ONCE(nw_max_stack);
	count = nw_arch_unwind(sample->frames, max, regs, outer_regs);
	if (unlikely(count > max)) {
		sample->flags |= NMIWATCH_SAMPLE_TRUNCATED;
		count = max;
	}
	sample->nr_frames = count;
}

unsigned long nw_take_sample(struct nw_sample *sample, struct pt_regs *regs)
{
	unsigned long outer_regs = 0;

	take_sample(sample, regs, nw_now(), 0, &outer_regs);
	return outer_regs;
}

void nw_pulse(struct pt_regs *regs, u64 now, u64 period_ns, u64 weight_ns, u8 flags)
{
	struct nw_pulse pulse = { .regs = regs, .period_ns = period_ns, .weight_ns = weight_ns };
	struct nw_history *history;
	struct nw_sampled_time *weighed;
	struct nw_sample *sample;

	lockdep_assert_once(in_hardirq() || in_nmi());
	if (!period_ns || nw_pulse_is_locked())
		return;
	nw_pulse_lock();
	history = this_cpu_ptr(nw_histories);
	/* An NMI can have taken a pulse since the caller read the clock. */
	now = max(now, history->last_ns);
	pulse.reading = nw_counters_read(now);
	sample = nw_history_begin(history);
	pulse.sample = sample;
	take_sample(sample, regs, now, flags, &pulse.outer_regs);
	nw_history_commit(history, now);

	weighed = this_cpu_ptr(&nw_sampled_time);
	if (pulse.weight_ns)
		weighed->until_ns = now;
	if (sample->context == NMIWATCH_CONTEXT_IDLE)
		WRITE_ONCE(weighed->idle_ns, weighed->idle_ns + pulse.weight_ns);

	nw_for_each_client(client)
		client->pulse(&pulse);
	nw_pulse_unlock();
}

/* A pulse that a timer caused, here or on a buddy, stands for the time since the last. */
void nw_pulse_timed(struct pt_regs *regs, u64 now)
{
	u64 period_ns = nw_period_ns(nw_own_rates());
	u64 last_ns = this_cpu_ptr(&nw_sampled_time)->until_ns;
	s64 max_gap_ns = max_t(u64, MAX_GAP_PERIODS * period_ns, NW_MIN_PAUSE_NS);

	nw_pulse(regs, now, period_ns, clamp_t(s64, now - last_ns, 1, max_gap_ns), 0);
}

void nw_pulse_unweighted(struct pt_regs *regs, u64 now)
{
	nw_pulse(regs, now, nw_period_ns(nw_own_rates()), 0, 0);
}

void nw_pulse_in_ipi(bool is_sample)
{
	u64 now = nw_now();
	struct pt_regs *regs;

	/* A CPU that polls in idle runs the call without an interrupt. */
	if (!in_hardirq() || !(is_sample || nw_is_overdue(smp_processor_id(), now)))
		return;
	regs = nw_arch_ipi_regs();
	if (regs && is_sample)
		nw_pulse_timed(regs, now);
	else if (regs)
		nw_pulse_unweighted(regs, now);
}
