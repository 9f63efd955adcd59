// SPDX-License-Identifier: GPL-2.0
/*
 * The cycles source: one pinned counter on each CPU, in period mode.
 *
 * Every perf call waits for the counter's CPU, so all of them are made on it.
 */
#include <linux/delay.h>
#include <linux/perf_event.h>

#include "core/arch.h"
#include "calibrate.h"
#include "core/cpu.h"
#include "log.h"

/* What perf leaves in hw.interrupts when it throttles an event. */
#define THROTTLED_MARK		(~0ULL)

/*
 * The clock can fall fivefold at any moment, also as a stall begins. Overflows at rest come
 * this much more often than was asked, so that even then no gap is two periods long.
 */
#define OVERFLOWS_PER_PERIOD	3
#define MIN_RESTING_NS		(1ULL * NSEC_PER_MSEC)

/* A PMU that counts on in its handler would overflow again before a slow handler had returned. */
#define PERIOD_PER_HANDLER	3
#define MAX_BACK_OFF_NS		(1ULL * NSEC_PER_MSEC)

#define MIN_PERIOD_CYCLES	10000
#define PROBE_CYCLES		200000
#define PROBE_SPIN_US		200
#define PROBE_TRIES		500
#define RETRY_NS		(2ULL * NSEC_PER_SEC)
#define BOOT_RETRY_NS		(50 * NSEC_PER_MSEC)
#define MAX_RETRY_DOUBLINGS	5U

/* An overflow can be on its way while one heartbeat looks. */
#define MAX_STRIKES		2

static u32 event_type = PERF_TYPE_HARDWARE;
static u64 event_config = PERF_COUNT_HW_CPU_CYCLES;

void nw_use_raw_event(u64 config)
{
	event_type = PERF_TYPE_RAW;
	event_config = config;
}

/* The mean time between overflows. */
u64 nw_overflow_period_ns(const struct nw_cpu *c)
{
	u64 watch_ns = READ_ONCE(c->watch_ns);

	return min_not_zero(nw_fast_period_ns(c),
			    max(watch_ns / OVERFLOWS_PER_PERIOD, min(watch_ns, MIN_RESTING_NS)));
}

static __always_inline u64 next_period_cycles(struct nw_cpu *c, u64 least_ns)
{
	u64 ns = nw_overflow_period_ns(c);

	if (nw_fast_period_ns(c))
		ns = nw_jitter(&c->cycles.seed, max(ns, least_ns));
	return max_t(u64, div_u64(ns * READ_ONCE(c->cycles.speed.khz), NSEC_PER_MSEC),
		     MIN_PERIOD_CYCLES);
}

/* Whether the CPU has been in one task since the last overflow, and so has not slept. */
static bool has_stayed(struct nw_cpu *c)
{
	typeof(c->cycles.last) *last = &c->cycles.last;
	unsigned long switches = current->nvcsw + current->nivcsw;
	bool stuck = nw_is_stuck(c) && c->stuck_seq == last->stuck_seq;
	bool stayed = current->pid == last->tid && switches == last->switches &&
		      (stuck || !is_idle_task(current));

	last->tid = current->pid;
	last->switches = switches;
	last->stuck_seq = c->stuck_seq;
	return stayed;
}

/* The clock is right at any speed. But it also runs in idle, where only the counter will do. */
static u64 weigh(struct nw_cpu *c, u64 cycles, u64 now)
{
	struct nw_cycles *cy = &c->cycles;
	u64 counted_ns = div_u64(cycles * NSEC_PER_MSEC, cy->speed.khz);
	u64 longest_ns = NW_MAX_SLOWDOWN * counted_ns, gap_ns = now - min(now, c->weighed_ns);

	cy->late_ns = cy->stayed ? gap_ns - min(gap_ns, longest_ns) : 0;
	if (!cy->stayed)
		return counted_ns;
	return clamp_t(u64, gap_ns, 1, max_t(u64, longest_ns, NW_MIN_PAUSE_NS));
}

static void overflow(struct perf_event *event, struct perf_sample_data *data,
		     struct pt_regs *regs)
{
	struct nw_cpu *c = nw_this_cpu();
	struct nw_cycles *cy = &c->cycles;
	/* Before 7.3, most of x86's drivers put the next period in @data. */
	u64 counted = READ_ONCE(cy->running) ?: data->period;
	u64 now = nw_now(), period_ns = nw_overflow_period_ns(c), least_ns = 0;

	nw_perf_limit_exempt();
	/*
	 * perf throttles by a count that only the tick resets, and a stuck CPU
	 * has no tick. But once perf has throttled, the tick needs that mark to
	 * start the counter again.
	 */
	if (event->hw.interrupts == THROTTLED_MARK)
		WRITE_ONCE(cy->throttled, true);
	else
		event->hw.interrupts = 0;
	WRITE_ONCE(cy->running, event->hw.last_period);
	WRITE_ONCE(cy->nmi, !!in_nmi());
	WRITE_ONCE(cy->overflow_ns, now);

	if (READ_ONCE(c->source) != NW_SOURCE_CYCLES || !period_ns)
		return;
	cy->stayed = has_stayed(c);
	nw_speed_overflow(c, event, period_ns, now);
	nw_pulse_cycles(c, regs, now, period_ns, weigh(c, counted, now));
	if (nw_is_stuck(c))
		nw_buddy_stand_in(c, now);
	cy->handler_ns = nw_now() - now;
	if (nw_arch_counts_in_handler)
		least_ns = min(PERIOD_PER_HANDLER * cy->handler_ns, MAX_BACK_OFF_NS);
	/* The next period is already loaded: this is the one after it. */
	event->hw.sample_period = next_period_cycles(c, least_ns);
}

u64 nw_own_lag_ns(void)
{
	const struct nw_cycles *cy = &nw_this_cpu()->cycles;

	return max(cy->late_ns, cy->handler_ns);
}

static enum nw_fault health(const struct nw_cycles *cy)
{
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
 */
void nw_cycles_check(struct nw_cpu *c, u64 now)
{
	struct nw_cycles *cy = &c->cycles;
	struct perf_event *event = READ_ONCE(cy->event);
	u64 overflow_ns = READ_ONCE(cy->overflow_ns), count;
	bool mute;

	if (!event || c->source != NW_SOURCE_CYCLES || health(cy))
		return;
	if (nw_speed_is_stale(c, now))
		nw_speed_measure(cy);
	if (overflow_ns != cy->checkup.overflow_ns) {
		cy->checkup.overflow_ns = overflow_ns;
		cy->checkup.strikes = 0;
	}
	if (now < overflow_ns + 2 * nw_period_ns(c))
		return;
	event->pmu->read(event);
	count = local64_read(&event->count);
	mute = count == cy->checkup.count || local64_read(&event->hw.period_left) <= 0;
	cy->checkup.count = count;
	if (READ_ONCE(cy->overflow_ns) == overflow_ns)
		WRITE_ONCE(cy->checkup.strikes, mute ? cy->checkup.strikes + 1 : 0);
}

/* Trust a counter only after one overflow: some virtual PMUs never deliver any. */
static enum nw_fault probe(struct nw_cycles *cy)
{
	for (int try = 0; try < PROBE_TRIES; try++) {
		if (health(cy))
			return health(cy);
		if (READ_ONCE(cy->overflow_ns))
			return READ_ONCE(cy->nmi) ? health(cy) : NW_FAULT_NOT_NMI;
		/* It does not count while the CPU sleeps. */
		for (int us = 0; us < PROBE_SPIN_US && !READ_ONCE(cy->overflow_ns); us++)
			udelay(1);
		if (!READ_ONCE(cy->overflow_ns))
			usleep_range(800, 1000);
	}
	return NW_FAULT_SILENT;
}

static enum nw_fault create(struct nw_cpu *c)
{
	struct perf_event_attr attr = {
		.type = event_type,
		.size = sizeof(attr),
		.config = event_config,
		.sample_period = PROBE_CYCLES,
		.pinned = 1,
	};
	struct nw_cycles *cy = &c->cycles;
	struct perf_event *event;

	/* A machine's first counter has Intel's driver call every CPU. */
	if (nw_any_cpu_stuck(nw_now()))
		return NW_FAULT_POSTPONED;

	cy->overflow_ns = 0;
	cy->throttled = false;
	cy->running = 0;
	cy->checkup.strikes = 0;
	cy->speed = (struct nw_speed) { .khz = cy->speed.khz ?: NW_FIRST_KHZ };
	cy->seed += c->cpu;

	event = perf_event_create_kernel_counter(&attr, c->cpu, NULL, overflow, NULL);
	if (event == ERR_PTR(-ENOMEM))
		return NW_FAULT_NO_MEMORY;
	if (event == ERR_PTR(-EBUSY))
		return NW_FAULT_BUSY;
	if (IS_ERR(event))
		return NW_FAULT_NO_PMU;
	WRITE_ONCE(cy->event, event);
	return probe(cy);
}

static void release(struct nw_cycles *cy)
{
	struct perf_event *event = cy->event;

	/* The heartbeat, on this CPU, looks at it. */
	WRITE_ONCE(cy->event, NULL);
	if (event)
		perf_event_release_kernel(event);
}

static u64 retry_time_ns(enum nw_fault fault, unsigned int failures)
{
	switch (fault) {
	case NW_FAULT_NO_MEMORY:
	case NW_FAULT_POSTPONED:
	case NW_FAULT_BUSY:
	case NW_FAULT_THROTTLED:
	case NW_FAULT_STOPPED:
		return nw_now() + RETRY_NS;
	case NW_FAULT_SILENT:
		/* Each such try costs a tenth of a second. */
		return nw_now() + (RETRY_NS << min(failures, MAX_RETRY_DOUBLINGS));
	default:
		return 0;
	}
}

bool nw_cycles_need_attention(const struct nw_cpu *c, u64 now)
{
	const struct nw_cycles *cy = &c->cycles;

	if (READ_ONCE(cy->event))
		return health(cy);
	return cy->retry_ns && now >= cy->retry_ns;
}

/* Make sure of a counter that works. Returns false, with the fault noted, if there is none. */
bool nw_cycles_start(struct nw_cpu *c)
{
	struct nw_cycles *cy = &c->cycles;
	bool booting = system_state < SYSTEM_RUNNING;
	enum nw_fault fault;

	if (cy->fault && !nw_cycles_need_attention(c, nw_now()))
		return false;

	WRITE_ONCE(cy->retry_ns, 0);
	fault = cy->event ? health(cy) : create(c);
	if (fault)
		release(cy);
	WRITE_ONCE(cy->retry_ns, retry_time_ns(fault, cy->failures));
	cy->failures = fault == NW_FAULT_SILENT ? cy->failures + 1 : 0;
	if (cy->retry_ns && fault != cy->fault)
		nw_log_ratelimited(KERN_WARNING, "cpu %u: degraded: %s", c->cpu,
				   nw_fault_text(fault));
	/* Built in, we start before the PMU's driver, and perf announces no new PMU. */
	if (fault == NW_FAULT_NO_PMU && booting)
		WRITE_ONCE(cy->retry_ns, nw_now() + BOOT_RETRY_NS);
	WRITE_ONCE(cy->fault, fault);
	return !fault;
}

void nw_cycles_set_period(struct nw_cpu *c)
{
	local_irq_disable();
	if (!health(&c->cycles))
		nw_speed_measure(&c->cycles);
	nw_idle_start(c);
	local_irq_enable();
	perf_event_period(c->cycles.event, next_period_cycles(c, 0));
	WRITE_ONCE(c->cycles.running, 0);
}

void nw_abandon_counter(void)
{
	struct perf_event *event = READ_ONCE(nw_this_cpu()->cycles.event);

	if (!event || READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE ||
	    event->hw.state & PERF_HES_STOPPED)
		return;
	event->pmu->pmu_disable(event->pmu);
	event->pmu->stop(event, 0);
	/* Only this tells Intel's fixed counters. */
	event->pmu->pmu_enable(event->pmu);
}

void nw_cycles_stop(struct nw_cpu *c)
{
	release(&c->cycles);
	WRITE_ONCE(c->cycles.fault, NW_FAULT_NONE);
	WRITE_ONCE(c->cycles.retry_ns, 0);
}
