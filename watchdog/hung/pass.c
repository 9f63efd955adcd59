// SPDX-License-Identifier: GPL-2.0
/*
 * A task is visited from the second pass that finds it asleep, so most sleeps cost nothing but a
 * glance. Its holders are then visited in the same pass, and theirs, and so on. An edge is drawn
 * only to a holder that an earlier pass has found too.
 */
#include "analysis/live_rules.h"
#include "code.h"
#include "cpus.h"
#include "holders.h"
#include "node.h"
#include "pass.h"
#include "watchdog/incident/symbol.h"
#include "writers.h"

static void visit(struct nw_survey *survey, struct nw_task *task)
{
	struct nw_sleep *sleep = &task->sleep;

	if (!sleep->has_wait && !nw_read_task(survey, task))
		return;
	if (!nw_is_blocked(survey, task))
		return;
	if (!sleep->holders.resource && nw_is_uninterruptible(task->state))
		sleep->excused = sleep->wait.at_rest || sleep->wait.for_process ||
				 nw_is_idle_thread(survey, task);
	nw_find_holders(survey, task);
}

static struct nw_node *node_of(struct nw_survey *survey, const struct nw_holder *holder)
{
	struct nw_task *task = xa_load(&survey->by_tid, holder->tid);

	if (holder->cpu >= 0)
		return nw_stuck_cpu(survey, holder->cpu);
	return task && task->visited == survey->pass ? nw_node_for(survey, task) : NULL;
}

/* It gets on, for all that can be seen: such as a work item that queues itself again. */
static bool is_busy(const struct nw_node *node)
{
	return node->task && !node->edge.resource && !node->live.place_start;
}

static void drop_busy(struct nw_candidates *candidates)
{
	for (unsigned int i = candidates->count; i-- && candidates->count > 1;) {
		if (is_busy(candidates->ties[i].node))
			candidates->ties[i] = candidates->ties[--candidates->count];
	}
}

/* A worker or an RCU reader that has come later than another is likely just passing. */
static void list_candidates(struct nw_survey *survey, struct nw_task *task)
{
	const struct nw_holders *holders = &task->sleep.holders;
	const struct nw_holder *holder, *end = holders->list + holders->count;
	struct nw_node *node = &task->stuck.node;
	unsigned int oldest = survey->pass;

	for (holder = holders->list; holder < end; holder++)
		oldest = min(oldest, holder->since);
	for (holder = holders->list; holder < end; holder++) {
		struct nw_tie tie = {
			node_of(survey, holder), NW_TIED, holder->evidence, node->live.lock,
			holder->function,
		};
		bool passing = !node->live.lock && holder->cpu < 0 && holder->since > oldest;

		if (tie.node && holder->confirmed && holder->hold >= NW_HOLD_LIKELY && !passing)
			node->candidates.ties[node->candidates.count++] = tie;
	}
	if (!node->live.lock)
		drop_busy(&node->candidates);
}

static u64 name_of(const struct nw_node *node)
{
	return nw_stuck_of(node)->tid ?: PID_MAX_LIMIT + node->cpu + 1;
}

/* Tasks that wait for a disk mostly wait for the same. So do those that wait in one function. */
static u64 cause_at(const struct nw_task *task)
{
	const struct nw_holders *holders = &task->sleep.holders;
	enum nw_resource resource = task->stuck.node.edge.resource;
	const struct nw_wait *wait = &task->sleep.wait;

	if (!resource)
		return task->stuck.tid;
	if (holders->count == 1 && holders->list->tid)
		return holders->list->tid;
	if (resource == NW_RESOURCE_IO || resource == NW_RESOURCE_RCU)
		return nw_vague_cause(resource);
	return task->sleep.key ?: nw_function_start(wait->place) ?: task->stuck.tid;
}

static u64 cause_of(const struct nw_node *node)
{
	const struct nw_node *end = nw_follow(node);
	u64 least = name_of(end);

	if (!end->edge.to)
		return end->task ? cause_at(nw_task_of(end)) : least;
	for (node = end->edge.to; node != end; node = node->edge.to)
		least = min(least, name_of(node));
	return least;
}

static struct nw_task *first_holder(struct nw_survey *survey, const struct nw_task *waiter)
{
	const struct nw_holders *holders = &waiter->sleep.holders;

	return holders->count ? xa_load(&survey->by_tid, holders->list->tid) : NULL;
}

static void note_winner(struct nw_survey *survey, struct nw_task *waiter)
{
	struct nw_task *holder = first_holder(survey, waiter);

	if (holder && nw_awaits_busy_lock(survey, waiter))
		holder->won_lock = waiter->sleep.wait.address;
}

/* One that has joined the queue since has not seen the lock move. */
static void tell_of_winner(struct nw_survey *survey, struct nw_task *waiter)
{
	const struct nw_task *holder = first_holder(survey, waiter);

	if (holder && holder->won_lock && holder->won_lock == waiter->sleep.wait.address)
		waiter->sleep.holders.moved_ns = survey->clock.ns;
}

static void link_to_one(struct nw_survey *survey, struct nw_task *task)
{
	if (task->stuck.node.edge.resource && !nw_awaits_busy_lock(survey, task))
		list_candidates(survey, task);
	nw_draw_edge(&task->stuck.node, false);
}

/* The edge leads to one of them, but each holds the task up. */
static void link_to_several(struct nw_survey *survey, struct nw_task *task)
{
	struct nw_node *node = &task->stuck.node;

	nw_draw_edge(node, true);
	for (unsigned int i = 0; node->edge.to && i < node->candidates.count; i++)
		node->candidates.ties[i].node->awaited = true;
}

/* The kernel calls many of a driver's functions under a lock of its own, and is not to blame. */
static void find_driver(struct nw_node *waiter)
{
	struct nw_edge *edge = &waiter->edge;
	u64 holds, waits;

	if (!waiter->awaited || !edge->to || !edge->to->task)
		return;
	holds = nw_is_lock(edge->resource) ? nw_if_in_module(edge->function) : 0;
	waits = edge->to->caller ?: nw_if_in_module(edge->to->diagnosis.place);
	edge->driver = edge->to == waiter ? waits ?: holds : holds ?: waits;
}

static void find_cause(struct nw_survey *survey, struct nw_task *task)
{
	find_driver(&task->stuck.node);
	nw_find_task_guilt(&task->stuck.node);
	task->cause = cause_of(&task->stuck.node);
}

static void for_all_visited(struct nw_survey *survey,
			    void (*step)(struct nw_survey *survey, struct nw_task *task))
{
	struct nw_task *task;

	list_for_each_entry(task, &survey->tasks, list) {
		if (task->visited == survey->pass)
			step(survey, task);
		cond_resched();
	}
}

void nw_finish_pass(struct nw_survey *survey)
{
	struct nw_task *task;

	list_for_each_entry(task, &survey->tasks, list) {
		if (task->sleep.pass < survey->pass && nw_is_uninterruptible(task->state))
			nw_survey_queue(survey, task);
		cond_resched();
	}
	while ((task = list_first_entry_or_null(&survey->todo, struct nw_task, todo))) {
		list_del(&task->todo);
		visit(survey, task);
		cond_resched();
	}

	for_all_visited(survey, nw_describe_task);
	if (survey->brief) {
		for_all_visited(survey, note_winner);
		for_all_visited(survey, tell_of_winner);
	}
	for_all_visited(survey, link_to_one);
	for_all_visited(survey, link_to_several);
	nw_find_writers(survey);
	for_all_visited(survey, find_cause);
}

u64 nw_stalled_ns(const struct nw_survey *survey, const struct nw_task *task)
{
	const struct nw_node *node = &task->stuck.node;
	u64 since_ns = task->sleep.since_ns;

	for (int i = 0; i < NW_MAX_CHAIN && node && node->task; i++, node = node->edge.to)
		since_ns = max(since_ns, nw_task_of(node)->sleep.holders.moved_ns);
	return survey->clock.ns - since_ns;
}
