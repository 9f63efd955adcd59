// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupt storms. The challenge and the heartbeat both get through one, so it is
 * found by the share of NMIs that land in an interrupt.
 *
 * The timer source sends no NMI at rest. There the heartbeat asks for some when its
 * CPU takes many interrupts, or keeps a task waiting, and does not schedule.
 */
#include "watchdog/watchdog.h"

#include <trace/nmiwatch_watchdog.h>

/* More than one in this time, besides ticks and heartbeats, is many. */
#define BUSY_INTERRUPT_NS	(5 * NSEC_PER_MSEC)

#define BACK_TO_BACK_NS		(500 * NSEC_PER_USEC)

#define CALM_PERIODS		20

/* The NMIs have stopped coming, or stopped finding interrupts. */
#define LOST_PERIODS		20

static bool is_in_interrupt(const struct nw_sample *sample)
{
	/* On the way in and out, the kernel's own count does not say so. */
	return sample->context == NMIWATCH_CONTEXT_HARDIRQ ||
	       (sample->flags & NMIWATCH_SAMPLE_MASKED &&
		nw_interrupted_frame(sample->frames, sample->nr_frames) < sample->nr_frames);
}

/* An NMI that entry code held up lands in the starved code, as if that were running. */
static bool was_held_up(const struct nw_watch *watch, unsigned int interrupts)
{
	return interrupts > 1 && interrupts * BACK_TO_BACK_NS > watch->hog.gap_ns &&
	       nw_is_between_interrupts();
}

/* A counter stops in idle, so there its samples show a share of the busy time only. */
static bool has_slept(const struct nw_storm *storm, const struct nw_pulse *pulse)
{
	return pulse->sample->flags & NMIWATCH_SAMPLE_CYCLES && is_idle_task(current) &&
	       storm->gap_ns > pulse->weight_ns + pulse->weight_ns / 2;
}

static void forget_gap(struct nw_storm *storm)
{
	storm->gap_ns = 0;
	storm->switched = false;
}

static void begin(struct nw_storm *storm, u64 now, u64 lead_ns)
{
	storm->open = true;
	storm->samples = 0;
	storm->hits = 0;
	storm->recent = U32_MAX;
	forget_gap(storm);
	nw_open_incident(&storm->c.incident, NW_KIND_STORM, now, lead_ns);
}

void nw_storm_end(struct nw_watch *watch)
{
	struct nw_storm *storm = &watch->storm;

	if (storm->reported) {
		trace_stall(&storm->c.incident, &storm->c.tally);
		nw_post_end(watch->soft, &storm->c.incident.witness, true);
	}
	storm->open = false;
	storm->hurried = false;
	WRITE_ONCE(storm->reported, false);
	nw_unpin(&storm->pinned);
}

static void dismiss(struct nw_watch *watch, const struct nw_limits *limits, u64 now)
{
	if (watch->storm.hurried)
		watch->storm.calm_until_ns = now + CALM_PERIODS * limits->period_ns;
	nw_storm_end(watch);
}

static void judge(struct nw_watch *watch, const struct nw_limits *limits,
		  const struct nw_pulse *pulse, bool hit)
{
	struct nw_storm *storm = &watch->storm;
	u64 seen_ns = storm->c.incident.witness.seen_ns;
	enum nw_weather weather = nw_judge_storm(limits, seen_ns, storm->samples, storm->hits);

	if (weather == NW_WEATHER_CALM || (!hit && !storm->hurried)) {
		dismiss(watch, limits, pulse->sample->time_ns);
		return;
	}
	/* A session's pulses come so fast that two in one interrupt mean nothing. */
	if (seen_ns >= limits->period_ns / 2)
		storm->hurried = true;
	if (weather != NW_WEATHER_STORM || !is_in_interrupt(pulse->sample) ||
	    nw_system_in_transition())
		return;
	if (watch->stall.filed && watch->stall.c.incident.witness.seen_ns >= limits->stall_ns / 2)
		return;
	if (!nw_claim(watch->soft, watch->cpu, limits->stall_ns))
		return;
	WRITE_ONCE(storm->reported, true);
	nw_pin(&storm->pinned);
	nw_record_finding(watch->soft, &storm->c, pulse);
	nw_post_report(watch->soft);
	irq_work_queue(&watch->nudge);
}

void nw_storm_pulse(struct nw_watch *watch, const struct nw_limits *limits,
		    const struct nw_pulse *pulse)
{
	const struct nw_sample *sample = pulse->sample;
	struct nw_storm *storm = &watch->storm;
	struct nw_witness *witness = &storm->c.incident.witness;
	unsigned int interrupts = nw_interrupt_count() - storm->interrupts;
	bool hit;

	storm->interrupts += interrupts;
	storm->gap_ns += watch->hog.gap_ns;
	storm->switched |= watch->hog.switched;
	if (!(sample->flags & NMIWATCH_SAMPLE_NMI)) {
		if (storm->open &&
		    sample->time_ns > witness->last_ns + LOST_PERIODS * limits->period_ns)
			dismiss(watch, limits, sample->time_ns);
		return;
	}
	/* A storm that is known does not end because one task got a turn. */
	if (storm->open && (!limits->stall_ns || (storm->switched && !storm->reported)))
		nw_storm_end(watch);
	hit = (is_in_interrupt(sample) || was_held_up(watch, interrupts)) &&
	      !has_slept(storm, pulse);
	forget_gap(storm);
	if (!storm->open) {
		if (hit && limits->stall_ns && sample->time_ns >= storm->calm_until_ns)
			begin(storm, sample->time_ns, watch->hog.gap_ns);
		return;
	}

	if (!storm->samples)
		nw_file_case(&storm->c, pulse);
	nw_update_counts(&storm->c, pulse);
	storm->samples += storm->samples < U32_MAX;
	storm->hits += hit && storm->hits < U32_MAX;
	storm->recent = storm->recent << 1 | hit;
	if (hit)
		nw_witness_look(witness, limits, sample->time_ns);
	if (is_in_interrupt(sample))
		nw_tally_add(&storm->c.tally, sample);
	if (!storm->reported)
		judge(watch, limits, pulse, hit);
	else if (hweight32(storm->recent) < 16)
		nw_storm_end(watch);
}

/* Context: The heartbeat, under the timer source. */
void nw_storm_census(struct nw_watch *watch)
{
	struct nw_limits limits = nw_limits(watch->cpu);
	struct nw_storm *storm = &watch->storm;
	typeof(storm->census) *last = &storm->census;
	u64 now = nw_now(), span_ns = now - last->ns;
	bool switched, busy;
	int extra;

	last->interrupts++;
	if (!limits.stall_ns || span_ns < limits.period_ns * 3 / 4)
		return;
	switched = current->pid != last->tid || nw_switches() != last->switches;
	extra = nw_interrupt_count() - last->interrupts - div_u64(span_ns, TICK_NSEC) - 1;
	busy = extra > 0 && extra * BUSY_INTERRUPT_NS > span_ns;

	if (!switched && (busy || (last->starved && need_resched())) && !storm->open &&
	    now >= storm->calm_until_ns && nw_takes_nmis(watch->cpu)) {
		begin(storm, now, 2 * span_ns);
		storm->hurried = true;
		nw_set_pace(watch);
	}
	last->ns = now;
	last->interrupts = nw_interrupt_count();
	last->tid = current->pid;
	last->switches = nw_switches();
	last->starved = need_resched();
}
