// SPDX-License-Identifier: GPL-2.0
/*
 * When tasks are looked at, and which of them are hung.
 *
 * A scan of all tasks is what costs, so with many of them it is made less often. The few that it
 * finds asleep are looked at eight times within a threshold. By then their chains are known.
 */
#include "cpus.h"
#include "detector.h"
#include "hangs.h"
#include "memory.h"
#include "pass.h"
#include "system.h"
#include "verdict.h"

#define PASSES_PER_THRESHOLD	8

/* All scans within a threshold are to take no longer. At the default that is 0.007% of a CPU. */
#define SCAN_BUDGET_NS		(4 * NSEC_PER_MSEC)

/* Between passes while a hang goes on, so that its end is timed. */
#define HANG_PERIOD_NS		NSEC_PER_SEC

#define LEAST_PERIOD_NS		(5 * NSEC_PER_MSEC)

/* How long the watchdog may need to judge a CPU, and we to confirm that, at any threshold. */
#define CPU_NS			NSEC_PER_SEC

#define REPORTS_PER_PASS	4

static struct nw_survey *survey;

/* By the survey's clock. */
static u64 scan_due_ns;

static bool is_new(const struct nw_task *task)
{
	return !task->sleep.hang && nw_may_be_hung(survey, task);
}

/* A verdict that is about to get better is worth another half of a threshold. */
static bool is_due(const struct nw_task *task, u64 thresh_ns)
{
	if (!is_new(task))
		return false;
	/* One that spins may have had its lock many times, unless the owner stays in a loop. */
	if (task->on_cpu && !nw_guilty_of(task))
		return false;
	if (nw_is_unsettled(task))
		thresh_ns += max_t(u64, thresh_ns / 2, nw_has_busy_cpu(survey) ? CPU_NS : 0);
	return nw_stalled_ns(survey, task) >= thresh_ns;
}

/* Of those that wait for another, the one that has for longest. Its chain tells the most. */
static struct nw_task *choose_headline(struct nw_task *best, u64 thresh_ns)
{
	struct nw_task *task;

	list_for_each_entry(task, &survey->tasks, list) {
		const struct nw_node *node = &task->stuck.node;

		cond_resched();
		if (task->cause != best->cause || !node->edge.to || !is_due(task, thresh_ns))
			continue;
		if (!best->stuck.node.edge.to || task->sleep.since_ns < best->sleep.since_ns)
			best = task;
	}
	return best;
}

/* Returns how long it may be until another task reaches the threshold. */
static u64 report_new(u64 thresh_ns)
{
	unsigned int reports = 0;
	u64 left_ns = thresh_ns;
	struct nw_task *task;

	list_for_each_entry(task, &survey->tasks, list) {
		cond_resched();
		if (is_due(task, thresh_ns) && !nw_join_hang(survey, task, thresh_ns) &&
		    reports++ < REPORTS_PER_PASS) {
			nw_open_hang(survey, choose_headline(task, thresh_ns), thresh_ns);
			if (is_new(task))
				nw_join_hang(survey, task, thresh_ns);
		}
		if (is_new(task) && nw_stalled_ns(survey, task) < thresh_ns)
			left_ns = min(left_ns, thresh_ns - nw_stalled_ns(survey, task));
	}
	return left_ns;
}

static void scan(u64 thresh_ns)
{
	u64 took_ns = min_t(u64, nw_survey_scan(survey), SCAN_BUDGET_NS);

	scan_due_ns = survey->clock.ns + thresh_ns / SCAN_BUDGET_NS * took_ns;
}

u64 nw_detect_hangs(u64 thresh_ns)
{
	u64 period_ns = thresh_ns / PASSES_PER_THRESHOLD, left_ns = U64_MAX;
	static u64 last_thresh_ns;

	if (nw_system_in_transition())
		return period_ns ?: HANG_PERIOD_NS;
	nw_survey_refresh(survey);
	if (thresh_ns && (thresh_ns != last_thresh_ns || survey->clock.ns >= scan_due_ns))
		scan(thresh_ns);
	last_thresh_ns = thresh_ns;
	survey->patience_ns = thresh_ns / 2;
	nw_finish_pass(survey);
	nw_follow_hangs(survey);
	if (thresh_ns)
		left_ns = report_new(thresh_ns);
	/* A report is to have the victims that have come since. */
	if (left_ns <= 3 * period_ns)
		scan_due_ns = 0;

	if (nw_any_hang())
		period_ns = min_not_zero(period_ns, (u64)HANG_PERIOD_NS);
	survey->period_ns = period_ns;
	nw_survey_witness(survey, period_ns);
	if (!period_ns)
		nw_survey_clear(survey);
	return period_ns ? clamp_t(u64, left_ns, LEAST_PERIOD_NS, period_ns) : 0;
}

void nw_forget_hangs(void)
{
	nw_survey_clear(survey);
}

int nw_detector_setup(void)
{
	survey = nw_alloc(nw_survey_size());
	if (!survey)
		return -ENOMEM;
	nw_survey_init(survey);
	return nw_hangs_setup();
}
