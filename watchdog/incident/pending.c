// SPDX-License-Identifier: GPL-2.0
/* Reports on their way from an NMI to the printer. The header has the protocol. */
#include <linux/irq_work.h>
#include <linux/ratelimit.h>

#include "history.h"
#include "kick.h"
#include "memory.h"
#include "pending.h"

struct outbox {
	struct nw_pending reports[NW_SEVERITIES];
	u64 line_id;		/* exchanged atomically */
	struct irq_work kick;
};

static struct outbox __percpu *outboxes;
static bool attention __read_mostly;

/* Whoever posts sets the CPU's bit, and a printer clears it. Both are atomic. */
static struct cpumask posters;

struct nw_pending *nw_pending(unsigned int cpu, enum nw_severity severity)
{
	return &per_cpu_ptr(outboxes, cpu)->reports[severity];
}

bool nw_pending_claim(struct nw_pending *pending)
{
	if (test_and_set_bit_lock(NW_CLAIMED, &pending->bits))
		return false;
	/* Pairs with nw_pending_take(): the previous incident must be printed to its end. */
	if (test_bit_acquire(NW_DUE_END, &pending->bits)) {
		clear_bit_unlock(NW_CLAIMED, &pending->bits);
		return false;
	}
	clear_bit(NW_LOGGED, &pending->bits);
	return true;
}

void nw_pending_fill(struct nw_pending *pending, const struct nw_incident *incident,
		     const struct nw_samples *samples, const struct nw_pulse *pulse, u64 thresh_ns)
{
	lockdep_assert_once(nw_pending_has(pending, NW_CLAIMED));
	pending->incident = *incident;
	pending->thresh_ns = thresh_ns;
	pending->source = nw_source(incident->cpu);
	pending->live = pulse;
	pending->samples = *samples;
	if (pulse) {
		pending->sample = *pulse->sample;
		pending->regs = *pulse->regs;
		return;
	}
	if (!nw_history(incident->cpu, 0, &pending->sample))
		pending->sample.time_ns = 0;
}

static void call_attention(unsigned int cpu)
{
	/* Pairs with nw_pending_done(): it finds what is due, or we set the bit after it. */
	smp_mb__before_atomic();
	cpumask_set_cpu(cpu, &posters);
	/* Pairs with nw_set_attention(): the printer finds the bit, or the flag stays up. */
	smp_mb__after_atomic();
	WRITE_ONCE(attention, true);
}

static void post(struct nw_pending *pending, enum nw_pending_bit due)
{
	/* Pairs with nw_pending_take(), and with the acquire in say_progress(). */
	smp_mb__before_atomic();
	set_bit(due, &pending->bits);
	call_attention(pending->cpu);
}

void nw_post_report(struct nw_pending *pending)
{
	post(pending, NW_DUE_REPORT);
}

static void set_latest(struct nw_pending *pending, const struct nw_length *length)
{
	WRITE_ONCE(pending->latest.ns, length->ns);
	WRITE_ONCE(pending->latest.last_ns, length->last_ns);
}

static void post_length(struct nw_pending *pending, const struct nw_length *length,
			enum nw_pending_bit due)
{
	set_latest(pending, length);
	post(pending, due);
}

void nw_post_silent(struct nw_pending *pending, const struct nw_length *length, bool preempted)
{
	WRITE_ONCE(pending->preempted, preempted);
	post_length(pending, length, NW_DUE_SILENT);
}

void nw_post_reminder(struct nw_pending *pending, const struct nw_length *length)
{
	post_length(pending, length, NW_DUE_REMINDER);
}

/* A silence that became a stall's lockup ends with that one's line. */
static void post_unclaimed_end(struct nw_pending *pending, const struct nw_length *length)
{
	unsigned long bits = READ_ONCE(pending->bits);

	/* Without a claim, the bits change only as the printer takes the few that are due. */
	while (!(bits & NW_BUSY)) {
		set_latest(pending, length);
		/* Fully ordered, as in post(). */
		if (cmpxchg(&pending->bits, bits, bits | BIT(NW_DUE_END)) == bits) {
			call_attention(pending->cpu);
			return;
		}
		bits = READ_ONCE(pending->bits);
	}
}

void nw_post_end(struct nw_pending *pending, const struct nw_length *length, bool claimed)
{
	if (!claimed) {
		post_unclaimed_end(pending, length);
		return;
	}
	post_length(pending, length, NW_DUE_END);
	clear_bit_unlock(NW_CLAIMED, &pending->bits);
}

void nw_post_line(unsigned int cpu, u64 id)
{
	static struct ratelimit_state limit =
		RATELIMIT_STATE_INIT_FLAGS(limit, 60 * HZ, 10, RATELIMIT_MSG_ON_RELEASE);

	lockdep_assert_once(!in_nmi());
	if (!__ratelimit(&limit))
		return;
	xchg(&per_cpu_ptr(outboxes, cpu)->line_id, id);
	call_attention(cpu);
}

/* This CPU's own thread is unlikely to run, and other heartbeats may be far off. */
static void kick(struct irq_work *work)
{
	if (nw_needs_attention())
		nw_kick_healthy_other();
}

void nw_kick_printer(void)
{
	irq_work_queue(&this_cpu_ptr(outboxes)->kick);
}

bool nw_needs_attention(void)
{
	return READ_ONCE(attention);
}

void nw_set_attention(bool needed)
{
	/* Pairs with the second barrier in call_attention(). */
	smp_store_mb(attention, needed);
}

/*
 * Fully ordered if it was due. That pairs with the barrier in post(), and for NW_DUE_END
 * with the acquire in nw_pending_claim().
 */
bool nw_pending_take(struct nw_pending *pending, enum nw_pending_bit due)
{
	return test_and_clear_bit(due, &pending->bits);
}

void nw_pending_set_logged(struct nw_pending *pending)
{
	set_bit(NW_LOGGED, &pending->bits);
}

u64 nw_take_line(unsigned int cpu)
{
	u64 *id = &per_cpu_ptr(outboxes, cpu)->line_id;

	return READ_ONCE(*id) ? xchg(id, 0) : 0;
}

const struct cpumask *nw_posters(void)
{
	return &posters;
}

static bool has_anything_due(unsigned int cpu)
{
	const struct outbox *outbox = per_cpu_ptr(outboxes, cpu);

	return READ_ONCE(outbox->reports[NW_SOFT].bits) >= BIT(NW_DUE_SILENT) ||
	       READ_ONCE(outbox->reports[NW_HARD].bits) >= BIT(NW_DUE_SILENT) ||
	       READ_ONCE(outbox->line_id);
}

void nw_pending_done(unsigned int cpu)
{
	if (has_anything_due(cpu))
		return;
	cpumask_clear_cpu(cpu, &posters);
	/* Pairs with the first barrier in call_attention(). */
	smp_mb__after_atomic();
	if (has_anything_due(cpu))
		call_attention(cpu);
}

int nw_pending_setup(void)
{
	unsigned int cpu;

	outboxes = nw_alloc_percpu(struct outbox);
	if (!outboxes)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct outbox *outbox = per_cpu_ptr(outboxes, cpu);

		outbox->reports[NW_SOFT].cpu = cpu;
		outbox->reports[NW_HARD].cpu = cpu;
		outbox->kick = IRQ_WORK_INIT_HARD(kick);
	}
	return 0;
}
