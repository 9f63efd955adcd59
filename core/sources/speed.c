// SPDX-License-Identifier: GPL-2.0
/*
 * How fast a CPU's cycle counter counts, which changes with the CPU's clock.
 *
 * A CPU that stays in one task shows that between its overflows. One that sleeps or
 * switches all the time never does, so its heartbeat times the counter for a moment.
 *
 * Only that CPU runs any of this: the timing in its heartbeat or thread, with interrupts off.
 * An overflow can interrupt the timing, which then counts for nothing.
 */
#include "calibrate.h"
#include "clock.h"
#include "compat/nmi_claims.h"
#include "health.h"
#include "rate.h"
#include "speed.h"

/*
 * Most PMUs stand still in their handler. With pulses faster than this, or in an incident,
 * that would pass for a slower CPU, shorten the period, and end with the CPU starved.
 */
#define MIN_FAIR_PERIOD_NS	(400 * NSEC_PER_USEC)

/* So would a handler that takes more than this part of a period, as a tracer can make it. */
#define FAIR_PERIOD_PER_HANDLER	4

/* Such a window still bears the estimate out, if it comes within this part of it. */
#define SPEED_PER_DOUBT		32

/* How old the speed may get. A session weighs its samples by it. */
#define STALE_AT_REST_NS	NSEC_PER_SEC
#define STALE_IN_SESSION_NS	(10 * NSEC_PER_MSEC)

/* The timing lasts for this many readings of the counter, which a hypervisor makes slow. */
#define TIMING_PER_READING	16
#define MIN_TIMING_NS		(10ULL * NSEC_PER_USEC)
#define MAX_TIMING_NS		(100ULL * NSEC_PER_USEC)

/* With clocksource=jiffies, time stands still meanwhile. */
#define MAX_TIMING_SPINS	20000

void nw_speed_start(struct nw_speed *speed)
{
	*speed = (struct nw_speed) { .khz = speed->khz ?: NW_FIRST_KHZ };
}

static void end_window(struct nw_speed *speed, u64 counted, u64 now)
{
	bool fair = speed->window.busy && speed->window.fair;
	u64 span_ns = now - speed->window.ns;
	u32 khz = nw_calibrate(speed->khz, counted, span_ns, fair);

	if (fair || (speed->window.busy &&
		     abs((s64)nw_khz(counted, span_ns) - khz) <= khz / SPEED_PER_DOUBT))
		WRITE_ONCE(speed->known_ns, now);
	WRITE_ONCE(speed->khz, khz);
}

void nw_speed_overflow(struct nw_speed *speed, struct perf_event *event, bool busy, u64 period_ns,
		       u64 handler_ns, u64 now)
{
	u64 count;

	if (!busy)
		nw_speed_note_switch(speed);
	if (period_ns < MIN_FAIR_PERIOD_NS || period_ns < FAIR_PERIOD_PER_HANDLER * handler_ns)
		speed->window.fair = false;
	if (now < nw_speed_window_end(speed))
		return;

	count = local64_read(&event->count);
	if (speed->window.ns)
		end_window(speed, count - speed->window.count, now);
	speed->window.ns = now;
	speed->window.count = count;
	speed->window.busy = true;
	speed->window.fair = true;
}

u64 nw_read_cycles(struct perf_event *event)
{
	nw_note_counter_read(true);
	event->pmu->read(event);
	nw_note_counter_read(false);
	return local64_read(&event->count);
}

struct reading {
	u64 ns;		/* halfway through it */
	u64 took_ns;
	u64 count;
};

static struct reading read_counter(struct perf_event *event)
{
	u64 start_ns = nw_now();
	u64 count = nw_read_cycles(event), took_ns = nw_now() - start_ns;

	return (struct reading) { start_ns + took_ns / 2, took_ns, count };
}

/* Not udelay(): on some CPUs it sleeps, and the counter with it. Returns the longest step. */
static u64 spin_until(u64 end_ns)
{
	u64 now = nw_now(), longest_ns = 0;

	for (int spin = 0; spin < MAX_TIMING_SPINS && now < end_ns; spin++) {
		u64 last_ns = now;

		now = nw_now();
		longest_ns = max(longest_ns, now - last_ns);
	}
	return longest_ns;
}

void nw_speed_measure(struct nw_speed *speed, struct perf_event *event)
{
	const struct nw_health *health = nw_health(smp_processor_id());
	u64 overflow_ns = READ_ONCE(health->overflow_ns), wanted_ns, span_ns, step_ns;
	struct reading first, last;

	lockdep_assert_irqs_disabled();
	/* A cold reading takes longer than the others. */
	read_counter(event);
	first = read_counter(event);
	wanted_ns = clamp(TIMING_PER_READING * first.took_ns, MIN_TIMING_NS, MAX_TIMING_NS);
	step_ns = spin_until(first.ns + wanted_ns);
	last = read_counter(event);
	span_ns = last.ns - first.ns;

	WRITE_ONCE(speed->known_ns, last.ns);
	/* An NMI, firmware or a hypervisor may have come between. */
	if (span_ns < wanted_ns || span_ns > wanted_ns + wanted_ns / 4 || step_ns > span_ns / 8 ||
	    first.took_ns + last.took_ns > span_ns / 4 || last.count == first.count ||
	    READ_ONCE(health->overflow_ns) != overflow_ns)
		return;
	WRITE_ONCE(speed->khz, nw_khz(last.count - first.count, span_ns));
}

bool nw_speed_is_stale(const struct nw_speed *speed, u64 now)
{
	return now >= READ_ONCE(speed->known_ns) +
		      (nw_own_rates()->sample_ns ? STALE_IN_SESSION_NS : STALE_AT_REST_NS);
}
