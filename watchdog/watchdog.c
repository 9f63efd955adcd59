// SPDX-License-Identifier: GPL-2.0
/*
 * The watchdog, as a client of the core. This file takes each of its calls to the right place:
 *
 *	detect/		decides when a CPU has a stall, a silence, a storm, a nosched or a hog
 *	incident/	takes each through one life cycle, and posts what is to be said
 *	snapshot/	collects what all CPUs are doing, for the analysis
 *	report/		prints that, on a healthy CPU if there is one
 *	flight/		records it in memory that outlives a reset
 *	hung/		does all of that for tasks that sleep, in a thread
 *
 * It cannot see code that takes no NMI, nor a machine that has no healthy CPU left, no counter
 * and no dead-man timer.
 */
#include <linux/irq_work.h>
#include <linux/tick.h>
#include <asm/irq_regs.h>

#include "arch/inspect.h"
#include "client.h"
#include "compat/call_queue.h"
#include "compat/slab.h"
#include "compat/task.h"
#include "compat/touch.h"
#include "detect/actions.h"
#include "detect/check_rate.h"
#include "detect/grace.h"
#include "detect/hog.h"
#include "detect/knobs.h"
#include "detect/nosched.h"
#include "detect/reader.h"
#include "detect/silence.h"
#include "detect/softirq.h"
#include "detect/stall.h"
#include "detect/storm.h"
#include "flight/files.h"
#include "flight/flight.h"
#include "hung/hung_thread.h"
#include "hung/why.h"
#include "incident/counters_knob.h"
#include "incident/incident_log.h"
#include "incident/life_cycle.h"
#include "incident/pending.h"
#include "incident/pmu.h"
#include "incident/stats.h"
#include "incident/symbol_cache.h"
#include "kick.h"
#include "outside.h"
#include "parts.h"
#include "pulse_lock.h"
#include "report/causes.h"
#include "report/incidents.h"
#include "report/printer.h"
#include "selftest.h"
#include "snapshot/machine.h"
#include "snapshot/observe.h"
#include "snapshot/oops.h"
#include "snapshot/remote_stack.h"
#include "snapshot/sleeper.h"

#define BEATS_PER_THRESHOLD 4

/* Written as the module comes and goes. */
static bool enabled;

static noinline void check_cpu(const struct nw_pulse *pulse)
{
	const struct nw_check *check = nw_check_begin(pulse, nw_take_skipped_ns());

	/* Any other pulse is itself an interrupt that the CPU took. */
	if (nw_is_nmi(check)) {
		nw_note_lag(check);
		nw_stall_check(check);
	}
	nw_check_stack();
	if (check->lingers)
		nw_observe(check);
	nw_silence_check(check);
	nw_storm_check(check);
	nw_hog_check(check);
	nw_nosched_check(check);
	nw_reader_check(check);
	nw_softirq_check(check);
	nw_plan_next_check(check);
	/* After those, so that a report that is made here finds everything up to date. */
	if (nw_is_nmi(check) && nw_has_reached(check->stall, NW_CONFIRMED))
		nw_act_in_nmi(check, nw_stall_judge(check));
	nw_flight_pulse(check);
}

static void watchdog_pulse(const struct nw_pulse *pulse)
{
	if (!nw_skip_pulse(pulse))
		check_cpu(pulse);
}

/* Under the pulse lock. The pulses that would have closed them may be about to stop. */
static void close_incidents(bool hog, bool brief)
{
	if (hog) {
		nw_incident_close(nw_incident(smp_processor_id(), NW_KIND_HOG), false);
		nw_incident_close(nw_loop_incident(smp_processor_id()), false);
	}
	if (brief) {
		nw_incident_close(nw_incident(smp_processor_id(), NW_KIND_STORM), false);
		nw_incident_close(nw_incident(smp_processor_id(), NW_KIND_NOSCHED), false);
	}
	nw_update_fast_rate();
}

static void stall_ended(void)
{
	nw_pulse_lock();
	nw_flight_state(NW_CHANGE_STALL_ENDED);
	nw_pulse_unlock();
	nw_call_printer();
}

static void watchdog_work(void)
{
	nw_print_pending();
	nw_flight_work();
	nw_actions_work();
	nw_hung_work();
}

static void watchdog_demand(struct nw_demand *demand)
{
	struct nw_limits limits = nw_limits(smp_processor_id());

	close_incidents(!limits.thresh_ns, !limits.stall_ns);
	nw_flight_state(READ_ONCE(enabled) ? NW_CHANGE_SETTINGS : NW_CHANGE_STOP);
	nw_check_note_idle();
	nw_check_next_pulse();
	if (!READ_ONCE(enabled))
		return;
	nw_hung_beat();
	demand->beat_ns = min_not_zero(demand->beat_ns,
				       (u64)nw_thresh_ms() * NSEC_PER_MSEC / BEATS_PER_THRESHOLD);
	if (limits.thresh_ns)
		demand->watch_ns = limits.period_ns;
}

static void watchdog_beat(void)
{
	unsigned int cpu = smp_processor_id();

	/* This answers an irq probe too, in case its own interrupt has been lost. */
	if (in_hardirq() && nw_has_reached(nw_incident(cpu, NW_KIND_STALL), NW_OPEN))
		irq_work_run();
	if (nw_source(cpu) == NW_SOURCE_TIMER && in_hardirq()) {
		nw_pulse_lock();
		nw_storm_count_interrupts();
		nw_pulse_unlock();
	}
	if (NW_CAN_READ_STACKS)
		nw_note_stacks();
	nw_silence_beat();
	nw_call_printer();
	nw_flight_beat();
	nw_actions_run();
	nw_hung_beat();
}

/* Our heartbeat follows, and calls the printer for whatever this finds. */
static u64 watchdog_overdue(unsigned int cpu, u64 now)
{
	bool panic = false;
	u64 again_ns = nw_silence_look(cpu, now, &panic);

	if (panic)
		nw_panic(nw_incident(cpu, NW_KIND_SILENCE), get_irq_regs());
	nw_flight_overdue(cpu);
	return again_ns;
}

static void watchdog_stop(void)
{
	/* No pulse is left to queue another, and no heartbeat to make up for a lost interrupt. */
	irq_work_run();
	nw_pulse_lock();
	close_incidents(true, true);
	nw_flight_state(NW_CHANGE_STOP);
	nw_pulse_unlock();
	if (!cpu_active(smp_processor_id()))
		nw_warn_if_none_watched();
}

static void watchdog_describe(unsigned int cpu, struct nw_status_row *row)
{
	row->lockups = READ_ONCE(nw_stats(cpu)->lockups);
	row->stalls = READ_ONCE(nw_stats(cpu)->stalls);
	row->sees_touches = nw_sees_touches();
	row->state = NW_ROW_STALLED;
	if (nw_has_reached(nw_incident(cpu, NW_KIND_STALL), NW_CONFIRMED)) {
		row->reason = "it is stuck with interrupts off.";
	} else if (nw_has_reached(nw_incident(cpu, NW_KIND_SILENCE), NW_WARNED)) {
		row->reason = "it is not responding.";
	} else if (nw_has_reached(nw_incident(cpu, NW_KIND_STORM), NW_REPORTED)) {
		row->reason = "it is in an interrupt storm.";
	} else if (nw_has_reached(nw_incident(cpu, NW_KIND_HOG), NW_REPORTED)) {
		row->reason = "it is stuck in the kernel with interrupts on.";
	} else if (nw_timer_is_dead(cpu)) {
		row->state = NW_ROW_DEGRADED;
		row->reason = "its timer is dead; its buddy stands in. Check its clockevent.";
	} else {
		row->reason = nw_why_unwatched(cpu);
		row->state = row->reason ? NW_ROW_OFF : NW_ROW_WATCHING;
		row->exempt = nw_thresh_ms() && tick_nohz_full_cpu(cpu);
	}
}

static const struct nw_client client = {
	.demand = watchdog_demand,
	.pulse = watchdog_pulse,
	.beat = watchdog_beat,
	.overdue = watchdog_overdue,
	.outside_nmi = nw_on_outside_nmi,
	.work = watchdog_work,
	.stop = watchdog_stop,
	.describe = watchdog_describe,
};

int nw_watchdog_setup(void)
{
	/* Until the last of these, there is nothing but memory to take back. */
	int err = nw_life_cycle_setup() ?: nw_pending_setup() ?: nw_incident_log_setup() ?:
		  nw_stats_setup() ?: nw_check_setup() ?: nw_stall_setup(stall_ended) ?:
		  nw_silence_setup(nw_observe_remote) ?: nw_storm_setup() ?: nw_hog_setup() ?:
		  nw_nosched_setup() ?: nw_softirq_setup() ?: nw_snapshot_setup() ?:
		  nw_observe_setup() ?: nw_symbol_cache_setup() ?: nw_causes_setup() ?:
		  nw_printer_setup(nw_flight_panic) ?: nw_hung_setup() ?: nw_incidents_setup();

	if (err)
		return err;
	nw_grace_setup();
	err = nw_oops_setup();
	if (err)
		goto err_incidents;
	err = nw_flight_setup();
	if (err)
		goto err_oops;
	nw_machine_setup();
	nw_task_setup();
	nw_slab_setup();
	nw_call_queue_setup();
	nw_touch_setup();
	nw_watchdog_knobs_setup();
	nw_counters_knob_setup();
	nw_add_client(&client);
	return 0;

err_oops:
	nw_oops_shutdown();
	nw_grace_shutdown();
err_incidents:
	nw_incidents_shutdown();
	return err;
}

int nw_watchdog_publish(void)
{
	return nw_incidents_publish() ?: nw_stats_publish() ?: nw_causes_publish() ?:
	       nw_selftest_publish() ?: nw_why_publish() ?: nw_flight_publish() ?: nw_hung_start();
}

void nw_watchdog_enable(void)
{
	nw_pmu_setup();
	nw_hung_enable();
	WRITE_ONCE(enabled, true);
	nw_kick_all();
}

void nw_watchdog_disable(void)
{
	nw_hung_stop();
	WRITE_ONCE(enabled, false);
	nw_kick_all();
	nw_pmu_shutdown();
}

void nw_watchdog_shutdown(void)
{
	nw_hung_stop();
	nw_flight_shutdown();
	nw_sleeper_shutdown();
	nw_touch_shutdown();
	nw_oops_shutdown();
	nw_grace_shutdown();
	nw_incidents_shutdown();
}
