// SPDX-License-Identifier: GPL-2.0
/*
 * Hogs. Every stretch in the kernel without a context switch is an incident, if mostly a short
 * one. That also tells the snapshot who can be holding a lock.
 *
 * A task that has its CPU to itself does not switch either, and samples can miss its visits to
 * user space. So it is asked to reschedule. If it does, the incident is closed; with nothing else
 * to run, that costs it no context switch.
 *
 * All of it runs on that CPU: in a pulse, or in the irq_work that does the asking.
 */
#include <linux/irq_work.h>
#include <linux/rcupdate.h>

#include "haste.h"
#include "hog.h"
#include "memory.h"
#include "resched.h"
#include "system.h"
#include "test_stall.h"

struct hog {
	struct irq_work ask;
	bool asked;	/* the task has been, for this incident */
};

static struct hog __percpu *hogs __read_mostly;

/* Until then, a task may be waiting for any hog. Anyone writes it. */
static u64 hurried_until_ns;

void nw_hurry_hogs(u64 until_ns)
{
	if (until_ns > READ_ONCE(hurried_until_ns))
		WRITE_ONCE(hurried_until_ns, until_ns);
}

static void ask_to_reschedule(struct irq_work *work)
{
	if (!nw_has_reached(nw_incident(smp_processor_id(), NW_KIND_HOG), NW_TRACKED))
		return;
	nw_ask_to_reschedule();
	WRITE_ONCE(container_of(work, struct hog, ask)->asked, true);
}

static void judge(const struct nw_check *check, struct hog *hog, const struct nw_incident *incident)
{
	const struct nw_limits *limits = &check->limits;
	u64 length_ns = incident->length.ns, report_ns = nw_hog_thresh_ns(limits);

	if (nw_haste() == NW_HASTE_REPORT && need_resched())
		report_ns = min_t(u64, report_ns, NW_EARLY_NS);
	/* reader.c can time an RCU reader only once that has met the scheduler. */
	if ((length_ns >= min_t(u64, limits->thresh_ns / 4, NW_EARLY_NS) || nw_haste() ||
	     rcu_preempt_depth() || check->now < READ_ONCE(hurried_until_ns)) &&
	    !hog->asked && !nw_has_reached(check->storm, NW_CONFIRMED))
		irq_work_queue(&hog->ask);
	if (length_ns >= limits->thresh_ns / 2 && !nw_has_reached(incident, NW_CONFIRMED))
		nw_incident_confirm(incident);

	if (nw_has_reached(incident, NW_REPORTED) || nw_system_in_transition() ||
	    (min(length_ns, nw_unexcused_ns(incident)) < report_ns &&
	     length_ns < nw_overlong_ns(limits)))
		return;
	/* A stall that is most of it may yet become a lockup. */
	if (nw_has_reached(check->stall, NW_CONFIRMED) &&
	    check->stall->length.ns > report_ns / 4)
		return;
	/* The report should show the hog, not an interrupt that it happens to take. */
	if (check->lingers)
		nw_incident_report(incident, check->pulse, nw_hog_thresh_ns(limits));
}

static noinline void follow(const struct nw_check *check, const struct nw_incident *incident)
{
	const struct nw_sample *sample = check->sample;
	struct hog *hog = this_cpu_ptr(hogs);

	nw_incident_advance(incident, check->limits.period_ns, check->now, check->excused);
	/* What has a report of its own counts for nothing here. */
	if (!nw_has_reached(incident, NW_REPORTED) &&
	    (nw_has_reached(check->stall, NW_REPORTED) ||
	     nw_has_reached(check->storm, NW_REPORTED)))
		nw_incident_shorten(incident, incident->length.ns);
	if (!nw_has_reached(incident, NW_TRACKED)) {
		if (incident->length.ns < check->limits.period_ns * 3 / 2)
			return;
		hog->asked = false;
		nw_incident_track(incident, check->pulse);
	}
	/* The stretch may have begun in execve(). */
	nw_incident_set_task(incident, sample->tid, sample->comm);
	/* A slow interrupt's fast samples would outvote the code that it interrupted. */
	nw_incident_sample(incident, check->pulse,
			   !nw_has_reached(check->stall, NW_CONFIRMED) ||
			   sample->context != NMIWATCH_CONTEXT_HARDIRQ);
	judge(check, hog, incident);
}

/*
 * The selftest's stall would be held against its task once the usual limits are back.
 * The interrupts that have waited for it are no part of it, and can hang.
 */
static bool is_selftest(const struct nw_check *check)
{
	return nw_is_test_stall(check->cpu) && check->sample->context == NMIWATCH_CONTEXT_TASK;
}

static bool has_rescheduled(const struct nw_incident *incident)
{
	return nw_has_reached(incident, NW_TRACKED) && this_cpu_read(hogs->asked) &&
	       !need_resched();
}

bool nw_hog_is_unyielding(const struct nw_check *check)
{
	return (this_cpu_read(hogs->asked) && need_resched()) ||
	       check->hog->length.ns >= check->limits.thresh_ns / 2;
}

void nw_hog_check(const struct nw_check *check)
{
	const struct nw_incident *incident = check->hog;
	bool counts = nw_is_in_kernel(check->sample) && check->limits.thresh_ns &&
		      !is_selftest(check);

	if (nw_has_reached(incident, NW_OPEN) &&
	    (check->switched || !counts || has_rescheduled(incident)))
		nw_incident_close(incident, false);
	if (!counts)
		return;
	if (nw_has_reached(incident, NW_OPEN))
		follow(check, incident);
	else
		nw_incident_open(incident, check->now, check->gap_ns);
}

int nw_hog_setup(void)
{
	unsigned int cpu;

	hogs = nw_alloc_percpu(struct hog);
	if (!hogs)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(hogs, cpu)->ask = IRQ_WORK_INIT_HARD(ask_to_reschedule);
	return 0;
}
