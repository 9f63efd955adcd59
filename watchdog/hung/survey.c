// SPDX-License-Identifier: GPL-2.0
/* Which tasks are in a survey, and whether each has run. */
#include <linux/slab.h>

#include "compat/any_task.h"
#include "compat/task.h"
#include "survey.h"
#include "walk.h"
#include "watchdog/incident/symbol.h"

/* Of those that a scan finds, at 2 KB each. Whom they wait for is added in any case. */
#define MAX_TASKS	8192

/* A pass may come this much later than planned, or an eighth. Any more is a pause. */
#define LATE_NS		(50 * NSEC_PER_MSEC)

#define MAX_OUTRANKED	(4 * NW_OUTRANKED_STEP)

/* It may be preempted once. */
#define SWITCHES_IN_A_WAKE 2

/* Reclaim may be what hangs. */
#define GFP_SURVEY	(GFP_NOWAIT | __GFP_NOWARN)

void nw_survey_init(struct nw_survey *survey)
{
	xa_init(&survey->by_tid);
	INIT_LIST_HEAD(&survey->tasks);
	INIT_LIST_HEAD(&survey->todo);
	nw_graph_init(&survey->analysis.graph, nw_compare_functions);
	survey->clock.last_ns = nw_now();
}

static void forget(struct nw_survey *survey, struct nw_task *task)
{
	xa_erase(&survey->by_tid, task->stuck.tid);
	list_del(&task->list);
	survey->count--;
	kfree(task->loops);
	kfree(task);
}

void nw_survey_clear(struct nw_survey *survey)
{
	struct nw_task *task, *next;

	list_for_each_entry_safe(task, next, &survey->tasks, list) {
		forget(survey, task);
		cond_resched();
	}
	survey->scanned_ns = survey->clock.ns;
}

static void begin_sleep(struct nw_survey *survey, struct nw_task *task, u64 lead_ns)
{
	task->sleep = (struct nw_sleep) {
		.pass = survey->pass,
		.since_ns = survey->clock.ns,
		.start_ns = survey->clock.last_ns,
		.lead_ns = lead_ns,
	};
}

/* Returns whether it is in the same state as before, and has not run but to spin for a lock. */
static bool update(struct nw_task *task, const struct task_struct *its)
{
	unsigned long switches = task->switches, sleeps = task->sleeps;
	unsigned int state = task->state;
	u64 rt_waiter = task->rt_waiter;

	task->state = READ_ONCE(its->__state);
	task->on_cpu = nw_is_on_cpu(its);
	task->cpu = task_cpu(its);
	task->switches = nw_switches_of(its);
	task->sleeps = READ_ONCE(its->nvcsw);
	task->rt_waiter = nw_rt_waiter_of(its);
	task->tgid = its->tgid;
	memcpy(task->stuck.comm, its->comm, NW_COMM_LEN - 1);
	if (task->state != state)
		return false;
	if (rt_waiter && task->rt_waiter == rt_waiter)
		return task->sleeps == sleeps;
	return !task->on_cpu && task->switches == switches;
}

static void look_for_rival(struct nw_task *task, const struct task_struct *its)
{
	const struct task_struct *rival = NULL;

	if (task->state == TASK_RUNNING)
		rival = nw_task_at((u64)nw_running_task(task->cpu));
	else
		task->outranked = 0;
	if (!rival || rival == current || rival->prio >= min(its->prio, MAX_RT_PRIO)) {
		task->outranked -= !!task->outranked;
		return;
	}
	if (task->rival != rival->pid)
		task->outranked = 0;
	task->rival = rival->pid;
	task->outranked = min_t(unsigned int, task->outranked + NW_OUTRANKED_STEP, MAX_OUTRANKED);
}

/* Returns whether it still matters. */
static bool refresh(struct nw_survey *survey, struct nw_task *task)
{
	const struct task_struct *its = nw_task_with(task->stuck.tid);
	bool wanted = task->wanted + 1 == survey->pass;
	unsigned long switches = task->switches;
	bool same;

	if (!its || its->start_time != task->born_ns)
		return false;
	same = update(task, its);
	look_for_rival(task, its);
	if (same || nw_is_starved_task(task) ||
	    (task->switches - switches <= SWITCHES_IN_A_WAKE && !task->on_cpu &&
	     nw_still_waits_for_io(&task->sleep.wait)))
		return wanted || nw_is_uninterruptible(task->state);
	task->has_run |= task->on_cpu || task->switches != switches;
	begin_sleep(survey, task, survey->period_ns);
	return wanted;
}

void nw_survey_refresh(struct nw_survey *survey)
{
	struct nw_task *task, *next;

	nw_survey_witness(survey, survey->period_ns + max_t(u64, survey->period_ns / 8, LATE_NS));
	survey->pass++;
	survey->searches = 0;
	survey->walks = 0;
	survey->walks_wanted_before = survey->walks_wanted;
	survey->walks_wanted = 0;
	survey->imaged = NULL;
	survey->has_cpus = false;
	memset(survey->firsts, 0, sizeof(survey->firsts));
	list_for_each_entry_safe(task, next, &survey->tasks, list) {
		bool matters;

		rcu_read_lock();
		matters = refresh(survey, task);
		rcu_read_unlock();
		if (!matters)
			forget(survey, task);
		cond_resched();
	}
}

static struct nw_task *add(struct nw_survey *survey, const struct task_struct *its, u64 lead_ns)
{
	struct nw_task *task = kzalloc(sizeof(*task), GFP_SURVEY);
	u32 tid = READ_ONCE(its->pid);

	if (!task || xa_insert(&survey->by_tid, tid, task, GFP_SURVEY)) {
		kfree(task);
		return NULL;
	}
	list_add_tail(&task->list, &survey->tasks);
	survey->count++;
	task->stuck.tid = tid;
	task->stuck.node.task = true;
	task->born_ns = its->start_time;
	update(task, its);
	task->has_run = task->on_cpu && !task->rt_waiter;
	begin_sleep(survey, task, lead_ns);
	return task;
}

static void scan_task(struct task_struct *its, void *data)
{
	struct nw_survey *survey = data;

	if (likely(!nw_is_uninterruptible(READ_ONCE(its->__state))) ||
	    xa_load(&survey->by_tid, its->pid))
		return;
	if (survey->count >= MAX_TASKS || !add(survey, its, survey->clock.ns - survey->scanned_ns))
		survey->skipped++;
}

u64 nw_survey_scan(struct nw_survey *survey)
{
	u64 took_ns;

	survey->skipped = 0;
	took_ns = nw_walk_tasks(scan_task, survey);
	survey->scanned_ns = survey->clock.ns;
	return took_ns;
}

void nw_survey_queue(struct nw_survey *survey, struct nw_task *task)
{
	if (task->visited == survey->pass)
		return;
	task->visited = survey->pass;
	list_add_tail(&task->todo, &survey->todo);
}

struct nw_task *nw_survey_want(struct nw_survey *survey, u32 tid)
{
	struct nw_task *task = xa_load(&survey->by_tid, tid);
	const struct task_struct *its;

	rcu_read_lock();
	its = task ? NULL : nw_task_with(tid);
	if (its)
		task = add(survey, its, survey->period_ns);
	rcu_read_unlock();
	if (!task)
		return NULL;
	task->wanted = survey->pass;
	nw_survey_queue(survey, task);
	return task;
}
