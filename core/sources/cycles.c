// SPDX-License-Identifier: GPL-2.0
/*
 * The cycles source: one pinned counter on each CPU, in period mode.
 *
 * Every perf call waits for the counter's CPU, so its thread makes them, and on it if it can.
 *
 * An overflow does more than take a pulse: it measures the counter's speed, times itself, and works
 * out the next period. A session can bring thousands a second. So if all is calm, one overflow
 * leaves a plan, and those of the next 2 ms only take their pulse and draw a period from that.
 */
#include <linux/delay.h>
#include <linux/perf_event.h>

#include "arch/inspect.h"
#include "arch/nmi.h"
#include "buddy.h"
#include "clock.h"
#include "compat/nmi_claims.h"
#include "compat/perf_limit.h"
#include "counters.h"
#include "cycles.h"
#include "deadman.h"
#include "health.h"
#include "idle.h"
#include "memory.h"
#include "pulse.h"
#include "sleep.h"
#include "speed.h"

/* What perf leaves in hw.interrupts when it throttles an event. */
#define THROTTLED_MARK		(~0ULL)

/* A PMU that counts on in its handler would overflow again before a slow handler had returned. */
#define PERIOD_PER_HANDLER	3
#define MAX_BACK_OFF_NS		(1ULL * NSEC_PER_MSEC)

/* How many times slower than was last measured a CPU's clock may be. */
#define MAX_SLOWDOWN		6

/* All is not calm if an overflow is late or slow by this part of a period. */
#define CALM_PERIOD_PER_LAG	8

#define MIN_PERIOD_CYCLES	10000
#define PROBE_CYCLES		200000
#define PROBE_SPIN_US		200
#define PROBE_TRIES		500

/* An overflow can be on its way while one heartbeat looks. */
#define MAX_STRIKES		2

/* Only its own CPU writes it, but for its thread while there is no @event. */
struct cycles {
	struct perf_event *event;
	struct nw_speed speed;		/* by speed.c, which says how its callers nest */
	/* What the heartbeat saw last time, and for how many in a row the counter was mute. */
	struct {
		u64 overflow_ns;
		u64 count;
		u64 due_count;	/* by which it must overflow, as of the first strike */
		unsigned int strikes;
	} checkup;
	/* The overflow's handler writes the rest, which others only reset. */
	bool nmi;		/* it was an NMI */
	bool throttled;		/* by perf */
	u64 running;		/* the period that is being counted */
	u32 seed;
	struct nw_task_mark task;
	unsigned int stuck_seq;
	u64 late_ns;		/* how much later it came than the slowest clock explains */
	u64 handler_ns;		/* how long it took */
	/* An overflow that follows it leaves those two as they are. */
	struct {
		u64 until_ns;
		u64 period_ns;
		u64 cycles;	/* in a mean period */
	} plan;
};

static struct cycles __percpu *cycles __read_mostly;
static u32 event_type = PERF_TYPE_HARDWARE;
static u64 event_config = PERF_COUNT_HW_CPU_CYCLES;

void nw_use_raw_event(u64 config)
{
	event_type = PERF_TYPE_RAW;
	event_config = config;
}

/* The mean time between overflows. A stall is dated by the tick, so at rest few are needed. */
static u64 overflow_period_ns(const struct nw_rates *rates)
{
	u64 watch_ns = READ_ONCE(rates->watch_ns);

	return min_not_zero(nw_fair_period_ns(rates), watch_ns + watch_ns / 2 + watch_ns / 8);
}

static u64 cycles_in(const struct cycles *cy, u64 ns)
{
	return div_u64(ns * READ_ONCE(cy->speed.khz), NSEC_PER_MSEC);
}

static u64 time_for(const struct cycles *cy, u64 counted)
{
	return div_u64(counted * NSEC_PER_MSEC, cy->speed.khz);
}

static u64 next_period_cycles(struct cycles *cy, const struct nw_rates *rates, u64 least_ns)
{
	u64 ns = overflow_period_ns(rates);

	if (nw_fair_period_ns(rates))
		ns = nw_jitter(&cy->seed, max(ns, least_ns));
	return max_t(u64, cycles_in(cy, ns), MIN_PERIOD_CYCLES);
}

static const struct nw_health *own_health(void)
{
	return this_cpu_ptr(&nw_cpu_health);
}

/* Whether the CPU has been in one task since the last overflow, and so has not slept. */
static bool has_stayed(struct cycles *cy)
{
	unsigned int stuck_seq = own_health()->stuck_seq;
	bool stuck = stuck_seq & 1 && stuck_seq == cy->stuck_seq;

	cy->stuck_seq = stuck_seq;
	return !nw_has_switched(&cy->task) && (stuck || !is_idle_task(current));
}

/* The clock is right at any speed. But it also runs in idle, where only the counter will do. */
static u64 weigh(struct cycles *cy, u64 counted, bool stayed, u64 now)
{
	u64 counted_ns = time_for(cy, counted);
	u64 gap_ns = now - min(now, this_cpu_ptr(&nw_sampled_time)->until_ns);
	u64 longest_ns = MAX_SLOWDOWN * counted_ns;

	cy->late_ns = stayed ? gap_ns - min(gap_ns, longest_ns) : 0;
	if (!stayed)
		return counted_ns;
	return clamp_t(u64, gap_ns, 1, max_t(u64, longest_ns, NW_MIN_PAUSE_NS));
}

static void make_plan(struct cycles *cy, const struct nw_rates *rates)
{
	u64 period_ns = overflow_period_ns(rates);

	cy->plan.period_ns = period_ns;
	cy->plan.cycles = cycles_in(cy, period_ns);
	/* No period that is drawn from it may be too short. */
	if (READ_ONCE(rates->sample_ns) && cy->plan.cycles >= 2 * MIN_PERIOD_CYCLES &&
	    CALM_PERIOD_PER_LAG * nw_cycles_lag_ns() < period_ns)
		cy->plan.until_ns = nw_speed_window_end(&cy->speed);
}

static __always_inline bool has_incident(const struct nw_rates *rates)
{
	return READ_ONCE(rates->fast_ns) || own_health()->stuck_seq & 1;
}

static noinline void follow_pulse(struct cycles *cy, struct perf_event *event, u64 now)
{
	const struct nw_rates *rates = nw_own_rates();
	u64 least_ns = 0;

	if (own_health()->stuck_seq & 1) {
		nw_buddy_stand_in(&cy->seed, now);
		nw_deadman_pulsed(now);
	}
	cy->handler_ns = nw_now() - now;
	if (NW_COUNTS_IN_HANDLER)
		least_ns = min(PERIOD_PER_HANDLER * cy->handler_ns, MAX_BACK_OFF_NS);
	/* The next period is already loaded: this is the one after it. */
	event->hw.sample_period = next_period_cycles(cy, rates, least_ns);
	cy->plan.until_ns = 0;
	if (!has_incident(rates))
		make_plan(cy, rates);
}

static noinline void overflow_in_full(struct cycles *cy, struct perf_event *event,
				      struct pt_regs *regs, u64 counted, u64 now)
{
	const struct nw_rates *rates = nw_own_rates();
	u64 period_ns = overflow_period_ns(rates);
	bool stayed;

	if (nw_arch_masked(regs))
		now = nw_keep_time();
	WRITE_ONCE(cy->nmi, !!in_nmi());
	/* Pairs with the acquire in probe(). */
	smp_wmb();
	nw_set_overflow_time(now);
	nw_stand_as_counting();

	if (READ_ONCE(rates->source) != NW_SOURCE_CYCLES || !period_ns)
		return;
	stayed = has_stayed(cy);
	nw_speed_overflow(&cy->speed, event, stayed && !rates->fast_ns, period_ns, cy->handler_ns,
			  now);
	nw_pulse(regs, now, period_ns, weigh(cy, counted, stayed, now), NMIWATCH_SAMPLE_CYCLES);
	follow_pulse(cy, event, now);
}

/* @data may be NULL. Before 7.3, most of x86's drivers put the next period in it, not the last. */
static void overflow(struct perf_event *event, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	u64 now = nw_now(), counted, weight_ns;
	struct cycles *cy = this_cpu_ptr(cycles);
	const struct nw_rates *rates = nw_own_rates();

	nw_perf_limit_exempt();
	nw_note_overflow();
	/*
	 * perf throttles by a count that only the tick resets, and a stuck CPU
	 * has no tick. But once perf has throttled, the tick needs that mark to
	 * start the counter again.
	 */
	if (unlikely(event->hw.interrupts == THROTTLED_MARK))
		WRITE_ONCE(cy->throttled, true);
	else
		event->hw.interrupts = 0;
	counted = cy->running;
	WRITE_ONCE(cy->running, event->hw.last_period);

	weight_ns = now - this_cpu_ptr(&nw_sampled_time)->until_ns;
	/* A clock that stands still, or has gone round, ends a plan too. */
	if (unlikely(now >= READ_ONCE(cy->plan.until_ns) || !weight_ns ||
		     weight_ns > NW_MIN_PAUSE_NS || READ_ONCE(rates->source) != NW_SOURCE_CYCLES)) {
		overflow_in_full(cy, event, regs, counted, now);
		return;
	}
	if (nw_has_switched(&cy->task) || is_idle_task(current)) {
		weight_ns = time_for(cy, counted);
		nw_speed_note_switch(&cy->speed);
	}
	nw_set_overflow_time(now);
	event->hw.sample_period = nw_jitter(&cy->seed, cy->plan.cycles);
	nw_pulse(regs, now, cy->plan.period_ns, weight_ns, NMIWATCH_SAMPLE_CYCLES);
	if (unlikely(has_incident(rates)))
		follow_pulse(cy, event, now);
}

u64 nw_cycles_lag_ns(void)
{
	const struct cycles *cy = this_cpu_ptr(cycles);

	return max(cy->late_ns, cy->handler_ns);
}

u64 nw_cycles_sample_idle(struct pt_regs *regs, u32 *seed, u64 now)
{
	return nw_idle_sample(regs, overflow_period_ns(nw_own_rates()), seed, now);
}

static u64 last_overflow_ns(void)
{
	return READ_ONCE(own_health()->overflow_ns);
}

static enum nw_fault fault_of(const struct cycles *cy)
{
	if (!cy->event)
		return NW_FAULT_STOPPED;
	/* A pinned event that finds no free counter is put in the error state. */
	if (READ_ONCE(cy->event->state) != PERF_EVENT_STATE_ACTIVE)
		return NW_FAULT_BUSY;
	if (READ_ONCE(cy->throttled))
		return NW_FAULT_THROTTLED;
	return READ_ONCE(cy->checkup.strikes) >= MAX_STRIKES ? NW_FAULT_STOPPED : NW_FAULT_NONE;
}

/*
 * A counter rests in idle, so time proves nothing. But one that works has counted
 * the last heartbeat, and has not run past the end of its period.
 *
 * perf can be wrong about that end. If the overflow interrupts a reading, perf runs the period
 * again, and has nothing left of it all the while. So it takes a further period to be sure.
 */
static void check_up(struct cycles *cy, u64 now)
{
	u64 overflow_ns = last_overflow_ns(), count;
	struct perf_event *event = cy->event;
	bool stopped;

	if (nw_speed_is_stale(&cy->speed, now))
		nw_speed_measure(&cy->speed, event);
	if (overflow_ns != cy->checkup.overflow_ns) {
		cy->checkup.overflow_ns = overflow_ns;
		cy->checkup.strikes = 0;
	}
	if (now < overflow_ns + 2 * nw_period_ns(nw_own_rates()))
		return;
	count = nw_read_cycles(event);
	stopped = count == cy->checkup.count;
	cy->checkup.count = count;
	if (last_overflow_ns() != overflow_ns)
		return;
	if (!cy->checkup.strikes)
		cy->checkup.due_count = count + event->hw.last_period;
	if (!stopped && local64_read(&event->hw.period_left) > 0)
		WRITE_ONCE(cy->checkup.strikes, 0);
	else if (stopped || !cy->checkup.strikes || count > cy->checkup.due_count)
		WRITE_ONCE(cy->checkup.strikes, cy->checkup.strikes + 1);
}

enum nw_fault nw_cycles_fault(void)
{
	return fault_of(this_cpu_ptr(cycles));
}

enum nw_fault nw_cycles_check(u64 now)
{
	struct cycles *cy = this_cpu_ptr(cycles);

	if (!fault_of(cy))
		check_up(cy, now);
	return fault_of(cy);
}

/* Trust a counter only after one overflow: some virtual PMUs never deliver any. */
static enum nw_fault probe(struct cycles *cy, unsigned int cpu)
{
	const u64 *overflow_ns = &nw_health(cpu)->overflow_ns;

	for (int try = 0; try < PROBE_TRIES; try++) {
		if (fault_of(cy))
			return fault_of(cy);
		/* Pairs with the smp_wmb() in overflow(). */
		if (smp_load_acquire(overflow_ns))
			return READ_ONCE(cy->nmi) ? fault_of(cy) : NW_FAULT_NOT_NMI;
		/* It does not count while its CPU sleeps. If that is another, it is busy. */
		for (int us = 0; us < PROBE_SPIN_US && !READ_ONCE(*overflow_ns); us++)
			udelay(1);
		if (!READ_ONCE(*overflow_ns))
			nw_sleep_us(800, 1000);
	}
	return NW_FAULT_NO_OVERFLOW;
}

static void set_event(void *event)
{
	this_cpu_write(cycles->event, event);
	nw_note_counter_stop();
}

static void reset(void *unused)
{
	struct cycles *cy = this_cpu_ptr(cycles);

	nw_set_overflow_time(0);
	cy->throttled = false;
	cy->running = PROBE_CYCLES;
	cy->plan.until_ns = 0;
	cy->checkup.strikes = 0;
	nw_speed_start(&cy->speed);
	cy->seed += smp_processor_id();
}

bool nw_cycles_can_change(unsigned int cpu)
{
	return nw_can_call_pmu(cpu, event_type);
}

static enum nw_fault create(struct cycles *cy, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = event_type,
		.size = sizeof(attr),
		.config = event_config,
		.sample_period = PROBE_CYCLES,
		.pinned = 1,
		.disabled = 1,
	};
	struct perf_event *event;

	if (!nw_cycles_can_change(cpu))
		return NW_FAULT_POSTPONED;

	smp_call_function_single(cpu, reset, NULL, true);

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, overflow, NULL);
	if (event == ERR_PTR(-ENOMEM))
		return NW_FAULT_NO_MEMORY;
	if (event == ERR_PTR(-EBUSY))
		return NW_FAULT_BUSY;
	if (IS_ERR(event))
		return NW_FAULT_NO_PMU;
	nw_perf_limit_cover(event);
	perf_event_enable(event);
	smp_call_function_single(cpu, set_event, event, true);
	return probe(cy, cpu);
}

void nw_cycles_stop(unsigned int cpu)
{
	struct perf_event *event = per_cpu_ptr(cycles, cpu)->event;

	if (!event)
		return;
	smp_call_function_single(cpu, set_event, NULL, true);
	perf_event_release_kernel(event);
}

enum nw_fault nw_cycles_start(unsigned int cpu)
{
	struct cycles *cy = per_cpu_ptr(cycles, cpu);
	enum nw_fault fault = cy->event ? fault_of(cy) : create(cy, cpu);

	if (fault)
		nw_cycles_stop(cpu);
	return fault;
}

/* What perf_event_period() does, but that sleeps. */
static void load_period(struct cycles *cy)
{
	struct perf_event *event = cy->event;

	event->pmu->pmu_disable(event->pmu);
	nw_note_counter_stop();
	event->pmu->stop(event, PERF_EF_UPDATE);
	event->hw.sample_period = next_period_cycles(cy, nw_own_rates(), 0);
	local64_set(&event->hw.period_left, 0);
	event->pmu->start(event, PERF_EF_RELOAD);
	WRITE_ONCE(cy->running, event->hw.last_period);
	event->pmu->pmu_enable(event->pmu);
}

void nw_cycles_set_period(void)
{
	struct cycles *cy = this_cpu_ptr(cycles);

	WRITE_ONCE(cy->plan.until_ns, 0);
	nw_speed_measure(&cy->speed, cy->event);
	nw_idle_start();
	/* An overflow may just have been throttled. */
	if (!fault_of(cy))
		load_period(cy);
}

void nw_cycles_abandon(void)
{
	struct perf_event *event = READ_ONCE(this_cpu_ptr(cycles)->event);

	if (!event || READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE ||
	    event->hw.state & PERF_HES_STOPPED)
		return;
	event->pmu->pmu_disable(event->pmu);
	event->pmu->stop(event, 0);
	/* Only this tells Intel's fixed counters. */
	event->pmu->pmu_enable(event->pmu);
}

int nw_cycles_setup(void)
{
	cycles = nw_alloc_percpu(struct cycles);
	return cycles ? 0 : -ENOMEM;
}
