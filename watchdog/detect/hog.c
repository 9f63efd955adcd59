// SPDX-License-Identifier: GPL-2.0
/*
 * How long a CPU has been in the kernel without a context switch. That makes a hog,
 * and tells who can be holding a lock.
 *
 * A task that has its CPU to itself does not switch either, and samples can miss
 * its visits to user space. So the CPU's thread is woken: if that runs, all is well.
 */
#include "watchdog/watchdog.h"

#include <trace/nmiwatch_watchdog.h>

static bool is_in_kernel(const struct nw_sample *sample)
{
	return sample->context == NMIWATCH_CONTEXT_TASK ||
	       sample->context == NMIWATCH_CONTEXT_SOFTIRQ ||
	       sample->context == NMIWATCH_CONTEXT_HARDIRQ;
}

/*
 * Its stall would be held against its task once the usual limits are back.
 * The interrupts that have waited for it are no part of it, and can hang.
 */
static bool is_selftest(const struct nw_watch *watch, const struct nw_sample *sample)
{
	return watch->selftest.spinning && sample->context == NMIWATCH_CONTEXT_TASK;
}

static bool may_hold_lock(const struct nw_sample *sample)
{
	return is_in_kernel(sample) && (!IS_ENABLED(CONFIG_PREEMPT_COUNT) ||
					sample->flags & NMIWATCH_SAMPLE_MASKED ||
					preempt_count() & (PREEMPT_MASK | SOFTIRQ_MASK));
}

/* The first thing in a pulse. */
void nw_hog_note(struct nw_watch *watch, const struct nw_sample *sample)
{
	struct nw_hog *hog = &watch->hog;
	u64 now = sample->time_ns, last_ns = min(hog->pulse_ns ?: now, now);

	hog->switched = sample->tid != hog->tid || nw_switches() != hog->switches;
	hog->tid = sample->tid;
	hog->switches = nw_switches();
	hog->gap_ns = now - last_ns;
	hog->pulse_ns = now;
	if (!may_hold_lock(sample))
		WRITE_ONCE(hog->free_ns, now);
	else if (hog->switched)
		WRITE_ONCE(hog->free_ns, last_ns);
}

void nw_hog_end(struct nw_watch *watch)
{
	struct nw_hog *hog = &watch->hog;

	WRITE_ONCE(hog->since_ns, 0);
	if (!hog->lingering)
		return;
	if (hog->reported) {
		trace_stall(&hog->c.incident, &hog->c.tally);
		nw_post_end(watch->soft, &hog->c.incident.witness, true);
	}
	WRITE_ONCE(hog->lingering, false);
	hog->probed = false;
	hog->reported = false;
	nw_unpin(&hog->pinned);
}

static void judge(struct nw_watch *watch, const struct nw_limits *limits,
		  const struct nw_pulse *pulse)
{
	struct nw_hog *hog = &watch->hog;
	u64 seen_ns = hog->c.incident.witness.seen_ns, unexcused_ns;

	if (seen_ns >= limits->thresh_ns / 4 && !hog->probed && !watch->storm.hurried) {
		hog->probed = true;
		irq_work_queue(&watch->nudge);
	}
	/* Our thread cannot preempt every real-time task; that shows nothing about the task. */
	if (current->prio < MAX_RT_PRIO && !need_resched())
		hog->outranked_ns = seen_ns;
	seen_ns -= hog->outranked_ns;
	unexcused_ns = min(seen_ns, hog->c.incident.witness.seen_ns - hog->excused_ns);
	if (seen_ns >= limits->thresh_ns / 2)
		nw_pin(&hog->pinned);

	if (hog->reported || nw_system_in_transition() ||
	    (unexcused_ns < nw_hog_thresh_ns(limits) && seen_ns < nw_overlong_ns(limits)))
		return;
	/* A stall that is most of it may yet become a lockup. */
	if (watch->stall.known && watch->stall.c.incident.witness.seen_ns > limits->thresh_ns / 2)
		return;
	/* The report should show the hog, not an interrupt that it happens to take. */
	if (nw_last_look_ns(&watch->pose) != pulse->sample->time_ns ||
	    !nw_claim(watch->soft, watch->cpu, nw_hog_thresh_ns(limits)))
		return;
	hog->reported = true;
	nw_record_finding(watch->soft, &hog->c, pulse);
	nw_post_report(watch->soft);
	irq_work_queue(&watch->nudge);
}

void nw_hog_pulse(struct nw_watch *watch, const struct nw_limits *limits,
		  const struct nw_pulse *pulse)
{
	const struct nw_sample *sample = pulse->sample;
	struct nw_hog *hog = &watch->hog;
	struct nw_incident *incident = &hog->c.incident;
	bool counts = is_in_kernel(sample) && limits->thresh_ns && !is_selftest(watch, sample);

	if (hog->switched || !counts)
		nw_hog_end(watch);
	if (!counts)
		return;
	if (!hog->since_ns) {
		WRITE_ONCE(hog->since_ns, sample->time_ns);
		nw_open_incident(incident, NW_KIND_HOG, sample->time_ns, hog->gap_ns);
		hog->excused_ns = 0;
		hog->outranked_ns = 0;
		return;
	}

	/* What has a report of its own counts for nothing here. */
	if (!hog->reported && (watch->stall.trial.told || watch->storm.reported)) {
		nw_witness_start(&incident->witness, sample->time_ns);
		hog->excused_ns = 0;
		hog->outranked_ns = 0;
	}
	nw_witness_look(&incident->witness, limits, sample->time_ns);
	if (watch->excused) {
		hog->excused_ns = incident->witness.seen_ns;
		incident->excused = true;
	}
	if (!hog->lingering) {
		if (incident->witness.seen_ns < limits->period_ns * 3 / 2)
			return;
		nw_file_case(&hog->c, pulse);
		WRITE_ONCE(hog->lingering, true);
	}
	nw_update_counts(&hog->c, pulse);
	/* The stretch may have begun in execve(). */
	memcpy(incident->comm, sample->comm, NW_COMM_LEN);
	/* A slow interrupt's hurried samples would outvote the code that it interrupted. */
	if (!watch->stall.known || sample->context != NMIWATCH_CONTEXT_HARDIRQ)
		nw_tally_add(&hog->c.tally, sample);
	judge(watch, limits, pulse);
}
