// SPDX-License-Identifier: GPL-2.0
/*
 * The watchdog, as a user of the core.
 *
 * It learns of a stuck CPU in two ways. The CPU's own NMIs see a challenge go
 * unanswered (stall.c), which is proof. Or its buddy hears nothing from it at
 * all (silence.c), which is not: a vCPU that its host does not run looks the same.
 *
 * What either amounts to is for detect.c to say, and code can be excused (excuse.c).
 *
 * Pulses also find a CPU that takes interrupts and yet gets nothing done (hog.c,
 * storm.c). Each finding is posted (notice.c) for a healthy CPU, which looks at all
 * the others (scene.c), works out who waits for whom (blame.c), and prints (report.c).
 *
 * It cannot see code that takes no NMI, nor, under the timer source, a machine
 * with no healthy CPU left.
 */
#include <linux/tick.h>

#include "watchdog/incident/incident_log.h"
#include "parts.h"
#include "watchdog.h"

#define BEATS_PER_THRESHOLD	4

/* While nothing is amiss. A session can bring hundreds of times the pulses that we ask for. */
#define MAX_LOOKS_PER_PERIOD	8

/* Hurried pulses leave the CPU this many times what they seem to take from it. */
#define SLACK_PER_LAG		4

/* In hurried periods. */
#define STARVING_LAG		8

struct nw_watch __percpu *nw_watches __read_mostly;

static bool enabled;

void nw_set_pace(struct nw_watch *watch)
{
	struct nw_limits limits;
	u64 period_ns;

	if (!watch->stall.known && !watch->storm.hurried && !watch->hog.pinned) {
		nw_set_fast(0);
		return;
	}
	limits = nw_limits(watch->cpu);
	period_ns = max(nw_stall_period_ns(&limits), SLACK_PER_LAG * watch->lag_ns);
	nw_set_fast(period_ns < limits.period_ns ? period_ns : 0);
}

/* A counter stands still in its handler, so slow handlers show as pulses that are all late. */
static void note_lag(struct nw_watch *watch, const struct nw_limits *limits,
		     const struct nw_pulse *pulse)
{
	u64 late_ns = 0;

	if (!(pulse->sample->flags & NMIWATCH_SAMPLE_NMI))
		return;
	if (pulse->sample->flags & NMIWATCH_SAMPLE_CYCLES &&
	    (watch->stall.open || watch->storm.hurried || watch->hog.pinned))
		late_ns = nw_cycles_lag_ns();
	watch->lag_ns = min(late_ns, watch->late_ns);
	watch->late_ns = late_ns;
	WRITE_ONCE(watch->starved, watch->lag_ns > STARVING_LAG * nw_stall_period_ns(limits));
}

/* Zero if there is anything to follow. A heartbeat that fails to come ends a rest. */
static u64 rest_until_ns(const struct nw_watch *watch, const struct nw_limits *limits, u64 now)
{
	if (watch->stall.open || watch->storm.open || watch->hog.lingering)
		return 0;
	return min(now + limits->period_ns / MAX_LOOKS_PER_PERIOD, nw_deadline_ns(watch->cpu));
}

static noinline void look(struct nw_watch *watch, const struct nw_pulse *latest)
{
	struct nw_limits limits = nw_limits(watch->cpu);
	struct nw_pulse since = *latest, *pulse = &since;

	since.weight_ns += watch->rested_ns;
	watch->rested_ns = 0;
	watch->excused = nw_was_excused(watch->cpu, &watch->touches);
	nw_hog_note(watch, pulse->sample);
	note_lag(watch, &limits, pulse);
	nw_stall_pulse(watch, &limits, pulse);
	nw_pose_pulse(watch, pulse);
	nw_storm_pulse(watch, &limits, pulse);
	nw_hog_pulse(watch, &limits, pulse);
	nw_set_pace(watch);
	watch->rest_until_ns = rest_until_ns(watch, &limits, pulse->sample->time_ns);
	nw_stall_judge(watch, &limits, pulse);
}

static void watchdog_pulse(const struct nw_pulse *pulse)
{
	struct nw_watch *watch = this_cpu_ptr(nw_watches);

	if (pulse->sample->time_ns >= watch->rest_until_ns)
		look(watch, pulse);
	else if (pulse->sample->flags & NMIWATCH_SAMPLE_NMI)
		watch->rested_ns += pulse->weight_ns;
}

static void nudge(struct irq_work *work)
{
	struct nw_watch *watch = container_of(work, struct nw_watch, nudge);

	if (watch->hog.probed)
		nw_queue_work();
	/* This CPU's own thread is unlikely to run, and other heartbeats may be far off. */
	if (nw_notices_wait())
		nw_kick_healthy_other();
}

/* In the CPU's own thread, which shows that it schedules. Its pulses may be about to stop. */
static void end_soft_incidents(bool storm_too)
{
	struct nw_watch *watch = this_cpu_ptr(nw_watches);

	nw_hog_end(watch);
	if (storm_too)
		nw_storm_end(watch);
	nw_set_pace(watch);
}

static void end_soft_incidents_in_thread(bool storm_too)
{
	local_irq_disable();
	nw_pulse_lock();
	end_soft_incidents(storm_too);
	nw_pulse_unlock();
	local_irq_enable();
}

static void watchdog_work(void)
{
	end_soft_incidents_in_thread(false);
	nw_print_notices();
}

static void watchdog_demand(struct nw_demand *demand)
{
	struct nw_limits limits = nw_limits(smp_processor_id());

	end_soft_incidents(!limits.stall_ns);
	this_cpu_ptr(nw_watches)->rest_until_ns = 0;
	if (!READ_ONCE(enabled))
		return;
	demand->beat_ns = min_not_zero(demand->beat_ns,
				       (u64)nw_thresh_ms() * NSEC_PER_MSEC / BEATS_PER_THRESHOLD);
	if (limits.thresh_ns)
		demand->watch_ns = limits.period_ns;
}

static void watchdog_beat(void)
{
	struct nw_watch *watch = this_cpu_ptr(nw_watches);

	/* This answers a challenge too, in case its own interrupt has been lost. */
	if (in_hardirq() && watch->stall.open)
		irq_work_run();
	if (nw_source(watch->cpu) == NW_SOURCE_TIMER && in_hardirq()) {
		nw_pulse_lock();
		nw_storm_census(watch);
		nw_pulse_unlock();
	}
	nw_silence_settle(watch);
	nw_summon_printer();
}

/* Our heartbeat follows, and summons the printer for whatever this finds. */
static u64 watchdog_overdue(unsigned int cpu, u64 now)
{
	return nw_silence_look(nw_watch(cpu), now);
}

static void watchdog_stop(void)
{
	struct nw_watch *watch = raw_cpu_ptr(nw_watches);

	/* No heartbeat is left to make up for a lost interrupt. */
	local_irq_disable();
	irq_work_run();
	local_irq_enable();
	irq_work_sync(&watch->stall.challenge);
	irq_work_sync(&watch->nudge);
	end_soft_incidents_in_thread(true);
}

static void watchdog_describe(unsigned int cpu, struct nw_row *row)
{
	const struct nw_watch *watch = nw_watch(cpu);

	row->lockups = READ_ONCE(watch->lockups);
	row->stalls = READ_ONCE(watch->stalls);
	row->sees_touches = nw_sees_touches();
	row->state = NW_ROW_STALLED;
	if (READ_ONCE(watch->stall.known)) {
		row->reason = "it is stuck with interrupts off.";
	} else if (READ_ONCE(watch->silence.trial.told)) {
		row->reason = "it is not responding.";
	} else if (READ_ONCE(watch->storm.reported)) {
		row->reason = "it is in an interrupt storm.";
	} else if (READ_ONCE(watch->hog.reported)) {
		row->reason = "it is stuck in the kernel with interrupts on.";
	} else if (READ_ONCE(watch->silence.answers) == NW_DEAD_TIMER_ANSWERS) {
		row->state = NW_ROW_DEGRADED;
		row->reason = "its timer is dead; its buddy stands in. Check its clockevent.";
	} else {
		row->reason = nw_why_unwatched(cpu);
		row->state = row->reason ? NW_ROW_OFF : NW_ROW_WATCHING;
		row->exempt = nw_thresh_ms() && tick_nohz_full_cpu(cpu);
	}
}

static const struct nw_user user = {
	.demand = watchdog_demand,
	.pulse = watchdog_pulse,
	.beat = watchdog_beat,
	.overdue = watchdog_overdue,
	.work = watchdog_work,
	.stop = watchdog_stop,
	.describe = watchdog_describe,
};

int nw_watchdog_setup(void)
{
	unsigned int cpu;
	int err;

	nw_watches = alloc_percpu(struct nw_watch);
	if (!nw_watches)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		nw_watch(cpu)->cpu = cpu;
		nw_watch(cpu)->nudge = IRQ_WORK_INIT_HARD(nudge);
		nw_stall_init(nw_watch(cpu));
	}
	nw_machine_setup();

	err = nw_notices_setup();
	if (err)
		goto err_free;
	err = nw_incidents_setup();
	if (err)
		goto err_notices;
	err = nw_oops_setup();
	if (err)
		goto err_incidents;
	nw_excuses_setup();
	nw_watchdog_knobs_setup();
	nw_counts_setup();
	nw_add_user(&user);
	return 0;

err_incidents:
	nw_incidents_shutdown();
err_notices:
	nw_notices_shutdown();
err_free:
	free_percpu(nw_watches);
	return err;
}

int nw_watchdog_publish(void)
{
	return nw_incidents_publish() ?: nw_histogram_publish() ?: nw_selftest_publish();
}

void nw_watchdog_enable(void)
{
	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		nw_pmu_setup();
	WRITE_ONCE(enabled, true);
	nw_kick_all();
}

void nw_watchdog_disable(void)
{
	WRITE_ONCE(enabled, false);
	nw_kick_all();
	if (IS_ENABLED(CONFIG_PERF_EVENTS))
		nw_pmu_shutdown();
}

void nw_watchdog_shutdown(void)
{
	nw_excuses_shutdown();
	nw_oops_shutdown();
	nw_incidents_shutdown();
	nw_notices_shutdown();
	free_percpu(nw_watches);
}
