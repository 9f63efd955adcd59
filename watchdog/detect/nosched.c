// SPDX-License-Identifier: GPL-2.0
/*
 * Stretches in the kernel that keep the scheduler out. Like a stall, one is logged at its end.
 *
 * Samples cannot tell such a stretch from many short system calls, or from a loop that would give
 * way. So one that finds the kernel running asks the task to reschedule, as a waiting task would,
 * and the stretch lasts for as long as the request stands. Most are over by the next pulse.
 *
 * By then the kernel can have made a request of its own, which looks the same. So the ticks in
 * between look too, and if ours lasts they wake our thread: a context switch leaves no doubt.
 *
 * All of it runs on that CPU: in a pulse, or in one of two irq_works.
 */
#include <linux/irq_work.h>
#include <linux/preempt.h>
#include <linux/tick.h>

#include "arch/inspect.h"
#include "grace.h"
#include "health.h"
#include "memory.h"
#include "nosched.h"
#include "resched.h"
#include "test_stall.h"
#include "thread.h"
#include "watchdog/incident/stats.h"

/* Code that gives way within this time is spared the context switch. */
#define PATIENCE_NS NSEC_PER_MSEC

struct nosched {
	struct irq_work ask;		/* once interrupts are on */
	struct irq_work tick;		/* lazy, so it costs no interrupt */
	u64 asked_ns;			/* zero once a tick has found the request answered */
	unsigned int request;		/* its number */
	unsigned int interrupts;	/* the CPU's count at the last look */
	u64 stalled_ns;			/* the total of its logged stalls at that time */
	u64 masked_ns;			/* of the length, what may be part of the latest stall */
	u64 answered_ns;		/* the last request was answered after this */
	u64 calm_until_ns;		/* there is no other request before this */
};

static struct nosched __percpu *noscheds __read_mostly;

static bool request_stands(const struct nosched *own)
{
	return own->asked_ns && nw_request_stands(own->request);
}

/* Without a tick a lazy irq_work runs at once, and on PREEMPT_RT it needs a thread. */
static bool can_wait_for_tick(unsigned int cpu)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) && !is_idle_task(current) &&
	       !tick_nohz_full_cpu(cpu) && nw_is_online(cpu);
}

static void watch_request(struct nosched *own, u64 now)
{
	if (now < own->asked_ns + PATIENCE_NS && can_wait_for_tick(smp_processor_id()))
		irq_work_queue(&own->tick);
	else
		nw_wake_thread();
}

static void look_in_tick(struct irq_work *work)
{
	struct nosched *own = container_of(work, struct nosched, tick);

	if (request_stands(own))
		watch_request(own, nw_now());
	else
		own->asked_ns = 0;
}

static void ask(struct nosched *own, u64 now)
{
	own->request = nw_ask_to_reschedule();
	own->asked_ns = now;
	watch_request(own, now);
}

static void ask_when_unmasked(struct irq_work *work)
{
	ask(container_of(work, struct nosched, ask), nw_now());
}

static bool is_unanswered(struct nosched *own, const struct nw_check *check)
{
	if (irq_work_is_busy(&own->ask))
		return check->sample->flags & NMIWATCH_SAMPLE_MASKED;
	return request_stands(own);
}

/* The selftest's stall and our reports are no code of the user's, and a hog has its own report. */
static bool counts(const struct nw_check *check)
{
	return nw_is_in_kernel(check->sample) && check->limits.stall_ns &&
	       !(preempt_model_preemptible() && check->free_ns == check->now) &&
	       !nw_has_reached(check->hog, NW_REPORTED) &&
	       !nw_has_reached(check->storm, NW_REPORTED) && !nw_is_test_stall(check->cpu) &&
	       !nw_in_own_work();
}

static u64 lead_ns(const struct nosched *own, const struct nw_check *check)
{
	const struct nw_incident *hog = check->hog;
	u64 hog_lead_ns = hog->lead_ns;

	/* A counter stops in idle, which can make the pulse before long ago. */
	if (check->sample->flags & NMIWATCH_SAMPLE_CYCLES && check->switched)
		hog_lead_ns = min(hog_lead_ns, NW_MAX_GAP_PERIODS * check->limits.period_ns);
	return check->now - max(hog->start_ns - hog_lead_ns, own->answered_ns);
}

static noinline void begin(struct nosched *own, const struct nw_check *check)
{
	if (!counts(check) || check->sample->context == NMIWATCH_CONTEXT_HARDIRQ ||
	    nw_has_reached(check->stall, NW_CONFIRMED))
		return;
	/* A task that got a turn would end the suspicion of a storm. */
	if (nw_has_reached(check->storm, NW_CONFIRMED) && !need_resched())
		return;
	if (check->sample->flags & NMIWATCH_SAMPLE_MASKED)
		irq_work_queue(&own->ask);
	else
		ask(own, check->now);
	/* A session's pulses are no reason to ask more often than at rest. */
	own->calm_until_ns = check->now + check->limits.period_ns;
	own->interrupts = nw_interrupt_count();
	own->stalled_ns = nw_stats(check->cpu)->stalled_ns;
	own->masked_ns = 0;
	nw_incident_open(check->nosched, check->now, lead_ns(own, check));
}

/*
 * The most that the CPU can have run since the last look. A busy one takes a tick after each
 * TICK_NSEC, and a hypervisor that stops it takes those away with the time.
 */
static u64 run_ns(struct nosched *own, const struct nw_check *check)
{
	unsigned int interrupts = nw_interrupt_count() - own->interrupts;

	own->interrupts += interrupts;
	/* A softirq can run while idle has the tick stopped. */
	if (is_idle_task(current) || tick_nohz_full_cpu(check->cpu))
		return U64_MAX;
	return (u64)interrupts * TICK_NSEC + min_t(u64, check->limits.period_ns, NW_MIN_PAUSE_NS);
}

/* A stall that has been logged is an incident of its own. A shorter one is part of this. */
static void leave_out_stalls(struct nosched *own, const struct nw_check *check)
{
	u64 logged_ns = nw_stats(check->cpu)->stalled_ns - own->stalled_ns;

	if (!logged_ns)
		return;
	nw_incident_shorten(check->nosched, min(logged_ns, own->masked_ns));
	own->stalled_ns += logged_ns;
	own->masked_ns = 0;
}

static void follow(struct nosched *own, const struct nw_check *check)
{
	const struct nw_incident *incident = check->nosched;
	u64 dt_ns = nw_incident_advance(incident, check->limits.period_ns, check->now,
					check->excused);
	u64 stolen_ns = dt_ns - min(dt_ns, run_ns(own, check));

	nw_incident_shorten(incident, stolen_ns);
	if (nw_has_reached(check->stall, NW_OPEN))
		own->masked_ns += dt_ns - stolen_ns;
	else
		own->masked_ns = 0;
	if (!nw_has_reached(incident, NW_TRACKED)) {
		if (incident->length.ns < check->limits.period_ns)
			return;
		nw_incident_track(incident, check->pulse);
		nw_incident_confirm(incident);
	}
	/* The stretch may have begun in execve(). */
	nw_incident_set_task(incident, check->sample->tid, check->sample->comm);
	nw_incident_sample(incident, check->pulse, !nw_has_reached(check->stall, NW_CONFIRMED));
}

/* How much of it belongs to an incident that goes on, and so is not in the log yet. */
static u64 shared_ns(const struct nosched *own, const struct nw_check *check)
{
	if (nw_has_reached(check->hog, NW_REPORTED))
		return U64_MAX;
	if (nw_has_reached(check->storm, NW_REPORTED))
		return check->storm->length.ns + check->storm->lead_ns;
	return nw_has_reached(check->stall, NW_CONFIRMED) ? own->masked_ns : 0;
}

static void end(struct nosched *own, const struct nw_check *check)
{
	const struct nw_incident *incident = check->nosched;
	u64 least_ns = check->limits.stall_ns;

	own->answered_ns = incident->length.last_ns;
	nw_incident_shorten(incident, min(incident->length.ns, shared_ns(own, check)));
	/* It may have gone on until now, which is for the uncertainty to say. */
	nw_incident_advance(incident, 0, check->now, false);
	nw_incident_close(incident, least_ns && incident->length.ns >= least_ns);
}

static noinline void look(struct nosched *own, const struct nw_check *check)
{
	leave_out_stalls(own, check);
	if (!check->switched && is_unanswered(own, check) && counts(check))
		follow(own, check);
	else
		end(own, check);
}

void nw_nosched_check(const struct nw_check *check)
{
	struct nosched *own = this_cpu_ptr(noscheds);

	if (nw_has_reached(check->nosched, NW_OPEN))
		look(own, check);
	if (nw_has_reached(check->hog, NW_OPEN) && !nw_has_reached(check->nosched, NW_OPEN) &&
	    check->now >= own->calm_until_ns)
		begin(own, check);
}

int nw_nosched_setup(void)
{
	unsigned int cpu;

	noscheds = nw_alloc_percpu(struct nosched);
	if (!noscheds)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(noscheds, cpu)->ask = IRQ_WORK_INIT_HARD(ask_when_unmasked);
		per_cpu_ptr(noscheds, cpu)->tick = IRQ_WORK_INIT_LAZY(look_in_tick);
	}
	return 0;
}
