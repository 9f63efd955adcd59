// SPDX-License-Identifier: GPL-2.0
/*
 * A task that loops within one read-side section of preemptible RCU.
 *
 * RCU marks a reader as blocked when it first meets the scheduler, which hog.c sees to, and the
 * mark lasts until the outermost unlock. So a task is followed while all its samples have the
 * mark, and no grace period passes. Neither would do alone: the next section can be marked too,
 * and one stuck reader holds up the grace period for all.
 *
 * The task can migrate, so what is known of it is in a table that all CPUs share. Only a pulse
 * that finds the task running writes there, under a bit lock that nobody waits for. Any CPU that
 * it runs on opens an incident. The first to report it keeps that until the section ends.
 */
#include <linux/rcupdate.h>

#include "compat/any_task.h"
#include "loop.h"
#include "reader.h"

/* Of two tasks that share a slot, the second is followed once the first is done. */
#define SLOTS 64

struct reader {
	unsigned long lock;
	u32 tid;			/* zero if the slot is free */
	bool reported;
	unsigned long grace_period;	/* one that cannot end before the section does */
	u64 runtime_ns;			/* the task's CPU time at the start */
	struct nw_loop loop;
};

static struct reader readers[SLOTS];

static bool is_blocked_reader(void)
{
	return rcu_preempt_depth() > 0 && READ_ONCE(current->rcu_read_unlock_special.b.blocked);
}

/* With PREEMPT_RT a softirq is its thread's own code, and a read-side section. */
static bool is_tasks_own(const struct nw_sample *sample)
{
	return sample->context == NMIWATCH_CONTEXT_TASK ||
	       (IS_ENABLED(CONFIG_PREEMPT_RT) && sample->context == NMIWATCH_CONTEXT_SOFTIRQ);
}

static bool is_over(const struct reader *reader, const struct nw_check *check)
{
	return !reader->tid || nw_loop_is_lost(&reader->loop, check) ||
	       poll_state_synchronize_rcu(reader->grace_period);
}

static void begin(struct reader *reader, const struct nw_check *check)
{
	WRITE_ONCE(reader->tid, check->sample->tid);
	reader->reported = false;
	reader->grace_period = get_state_synchronize_rcu();
	reader->runtime_ns = current->se.sum_exec_runtime;
	nw_loop_begin(&reader->loop, check, NW_LOOP_READER);
}

static void follow(struct reader *reader, const struct nw_check *check)
{
	const struct nw_incident *incident = nw_loop_incident(check->cpu);

	nw_loop_advance(&reader->loop, check);
	/* A short section whose task is kept from running is a victim. */
	if (reader->reported ||
	    current->se.sum_exec_runtime - reader->runtime_ns < check->limits.thresh_ns / 2)
		return;
	if (!nw_loop_sample(&reader->loop, check) || !nw_loop_is_due(&reader->loop, check))
		return;
	nw_incident_report(incident, check->pulse, nw_hog_thresh_ns(&check->limits));
	reader->reported = nw_has_reached(incident, NW_REPORTED);
}

static noinline void look_at_task(struct reader *reader, const struct nw_check *check)
{
	/* The spin for an rt_mutex is such a section too, but a victim's. */
	bool counts = is_blocked_reader() && !nw_is_reported_otherwise(check) &&
		      !nw_rt_waiter_of(current);

	if (!check->limits.thresh_ns || test_and_set_bit_lock(0, &reader->lock))
		return;
	if (is_over(reader, check) || (reader->tid == check->sample->tid && !counts))
		WRITE_ONCE(reader->tid, 0);
	if (counts && is_tasks_own(check->sample)) {
		if (!reader->tid)
			begin(reader, check);
		else if (reader->tid == check->sample->tid)
			follow(reader, check);
	}
	clear_bit_unlock(0, &reader->lock);
}

static noinline void update_incident(const struct nw_incident *incident,
				     const struct nw_check *check)
{
	/* The task may be running elsewhere. A torn copy ends the incident early at worst. */
	struct reader reader = data_race(readers[incident->tid % SLOTS]);

	if (is_over(&reader, check) || !nw_loop_has_incident(&reader.loop, check) ||
	    (reader.reported && !nw_has_reached(incident, NW_REPORTED)))
		nw_incident_close(incident, false);
	else if (reader.loop.length.ns > incident->length.ns)
		nw_incident_set_length(incident, &reader.loop.length, reader.loop.excused_ns);
}

void nw_reader_check(const struct nw_check *check)
{
	const struct nw_incident *incident = nw_loop_incident(check->cpu);
	u32 tid = check->sample->tid;
	struct reader *reader = &readers[tid % SLOTS];

	if (tid && (is_blocked_reader() || READ_ONCE(reader->tid) == tid))
		look_at_task(reader, check);
	if (nw_has_reached(incident, NW_OPEN) && incident->loop == NW_LOOP_READER)
		update_incident(incident, check);
}
