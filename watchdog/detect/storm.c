// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupt storms. The irq probe and the heartbeat both get through one, so it is
 * found by the share of NMIs that land in an interrupt.
 *
 * The timer source sends no NMI at rest. There the heartbeat asks for some when its
 * CPU takes many interrupts, or keeps a task waiting, and does not schedule.
 *
 * All of it runs on that CPU, under its pulse lock.
 */
#include "arch/inspect.h"
#include "check_rate.h"
#include "health.h"
#include "knobs.h"
#include "memory.h"
#include "storm.h"
#include "storm_state.h"
#include "system.h"
#include "thread.h"
#include "watchdog/incident/symbol.h"

/* More than one in this time, besides ticks and heartbeats, is many. */
#define BUSY_INTERRUPT_NS	(5 * NSEC_PER_MSEC)

#define BACK_TO_BACK_NS		(500 * NSEC_PER_USEC)

#define CALM_PERIODS		20

/* The NMIs have stopped coming, or stopped finding interrupts. */
#define LOST_PERIODS		20

struct storm {
	u32 samples;		/* NMIs since it was opened */
	u32 hits;		/* those of them that found an interrupt */
	u32 recent;		/* a bit for each of the last ones, set for a hit */
	unsigned int interrupts; /* the CPU's count at the last check */
	u64 gap_ns;		/* since the last NMI, or the opening if that was later */
	bool switched;		/* another task has run in that time */
	struct nw_task_mark task;
	u64 calm_until_ns;	/* after a false suspicion, there is no other before this */
	/* What the heartbeat last counted. */
	struct {
		u64 ns;
		unsigned int interrupts;
		struct nw_task_mark task;
		bool starved;
	} beat;
};

static struct storm __percpu *storms __read_mostly;

static bool is_in_interrupt(const struct nw_sample *sample)
{
	/* On the way in and out, the kernel's own count does not say so. */
	return sample->context == NMIWATCH_CONTEXT_HARDIRQ ||
	       (sample->flags & NMIWATCH_SAMPLE_MASKED &&
		nw_interrupted_frame(sample->frames, sample->nr_frames) < sample->nr_frames);
}

/* An NMI that entry code held up lands in the starved code, as if that were running. */
static bool was_held_up(const struct nw_check *check, unsigned int interrupts)
{
	return interrupts > 1 && interrupts * BACK_TO_BACK_NS > check->gap_ns &&
	       nw_is_between_interrupts();
}

/* A counter stops in idle, so there its samples show a share of the busy time only. */
static bool has_slept(const struct nw_check *check, const struct storm *storm)
{
	return check->sample->flags & NMIWATCH_SAMPLE_CYCLES && is_idle_task(current) &&
	       storm->gap_ns > check->weight_ns + check->weight_ns / 2;
}

static void forget_gap(struct storm *storm)
{
	storm->gap_ns = 0;
	storm->switched = false;
}

static void begin(struct storm *storm, const struct nw_incident *incident, u64 now, u64 lead_ns)
{
	storm->samples = 0;
	storm->hits = 0;
	storm->recent = U32_MAX;
	forget_gap(storm);
	nw_incident_open(incident, now, lead_ns);
}

static void dismiss(const struct nw_check *check, struct storm *storm,
		    const struct nw_incident *incident)
{
	if (nw_has_reached(incident, NW_CONFIRMED))
		storm->calm_until_ns = check->now + CALM_PERIODS * check->limits.period_ns;
	nw_incident_close(incident, false);
}

static void judge(const struct nw_check *check, struct storm *storm,
		  const struct nw_incident *incident, bool hit)
{
	const struct nw_limits *limits = &check->limits;
	bool confirmed = nw_has_reached(incident, NW_CONFIRMED);
	enum nw_storm_state state = nw_storm_state(limits, incident->length.ns, storm->samples,
						   storm->hits);

	if (state == NW_STORM_NO || (!hit && !confirmed)) {
		dismiss(check, storm, incident);
		return;
	}
	/* A session's pulses come so fast that two in one interrupt mean nothing. */
	if (!confirmed && incident->length.ns >= limits->period_ns / 2)
		nw_incident_confirm(incident);
	if (state != NW_STORM_YES || !is_in_interrupt(check->sample) || nw_system_in_transition())
		return;
	/* One long handler is a stall, and its fast pulses would pass for many interrupts. */
	if (!nw_has_reached(check->stall, NW_CONFIRMED))
		nw_incident_report(incident, check->pulse, limits->stall_ns);
}

static noinline void follow(const struct nw_check *check, struct storm *storm,
			    const struct nw_incident *incident, bool hit)
{
	if (!storm->samples)
		nw_incident_track(incident, check->pulse);
	storm->samples += storm->samples < U32_MAX;
	storm->hits += hit && storm->hits < U32_MAX;
	storm->recent = storm->recent << 1 | hit;
	if (hit)
		nw_incident_advance(incident, check->limits.period_ns, check->now, false);
	nw_incident_sample(incident, check->pulse, is_in_interrupt(check->sample));
	if (!nw_has_reached(incident, NW_REPORTED))
		judge(check, storm, incident, hit);
	else if (hweight32(storm->recent) < 16)
		nw_incident_close(incident, false);
}

void nw_storm_check(const struct nw_check *check)
{
	const struct nw_incident *incident = check->storm;
	const struct nw_limits *limits = &check->limits;
	struct storm *storm = this_cpu_ptr(storms);
	unsigned int interrupts = nw_interrupt_count() - storm->interrupts;
	bool hit;

	storm->interrupts += interrupts;
	storm->gap_ns += check->gap_ns;
	storm->switched |= nw_other_task_has_run(&storm->task);
	if (!nw_is_nmi(check)) {
		if (nw_has_reached(incident, NW_OPEN) &&
		    check->now > incident->length.last_ns + LOST_PERIODS * limits->period_ns)
			dismiss(check, storm, incident);
		return;
	}
	/* A storm that has been reported does not end because one task got a turn. */
	if (nw_has_reached(incident, NW_OPEN) &&
	    (!limits->stall_ns || (storm->switched && !nw_has_reached(incident, NW_REPORTED))))
		nw_incident_close(incident, false);
	hit = (is_in_interrupt(check->sample) || was_held_up(check, interrupts)) &&
	      !has_slept(check, storm);
	forget_gap(storm);
	if (nw_has_reached(incident, NW_OPEN))
		follow(check, storm, incident, hit);
	else if (hit && limits->stall_ns && check->now >= storm->calm_until_ns)
		begin(storm, incident, check->now, check->gap_ns);
}

void nw_storm_count_interrupts(void)
{
	unsigned int cpu = smp_processor_id();
	const struct nw_incident *incident = nw_incident(cpu, NW_KIND_STORM);
	struct storm *storm = this_cpu_ptr(storms);
	typeof(storm->beat) *last = &storm->beat;
	struct nw_limits limits = nw_limits(cpu);
	u64 now = nw_now(), span_ns = now - last->ns;
	bool busy;
	int extra;

	last->interrupts++;
	if (!limits.stall_ns || span_ns < limits.period_ns * 3 / 4)
		return;
	extra = nw_interrupt_count() - last->interrupts - div_u64(span_ns, TICK_NSEC) - 1;
	busy = extra > 0 && extra * BUSY_INTERRUPT_NS > span_ns;

	if (!nw_other_task_has_run(&last->task) && (busy || (last->starved && need_resched())) &&
	    !nw_has_reached(incident, NW_OPEN) && now >= storm->calm_until_ns &&
	    nw_takes_nmis(cpu)) {
		/* Only fast pulses are NMIs here, so it is confirmed before it can be tracked. */
		begin(storm, incident, now, 2 * span_ns);
		nw_incident_confirm(incident);
		nw_update_fast_rate();
	}
	last->ns = now;
	last->interrupts = nw_interrupt_count();
	last->starved = need_resched();
}

int nw_storm_setup(void)
{
	storms = nw_alloc_percpu(struct storm);
	return storms ? 0 : -ENOMEM;
}
