// SPDX-License-Identifier: GPL-2.0
/*
 * Each pass finds a task's holders afresh. One that the last pass found too, with the same mark,
 * keeps its date. So what was read from a torn or freed object never gets a second look's consent.
 * owners.c is for locks.
 */
#include <linux/hash.h>
#include <linux/timer.h>

#include "code.h"
#include "compat/any_task.h"
#include "compat/task.h"
#include "compat/workers.h"
#include "cpus.h"
#include "holders.h"
#include "owners.h"
#include "walk.h"

/* In one pass. If more are wanted they take turns, and a waiter keeps what it had meanwhile. */
#define MAX_WALKS	32

#define WORK_LOOKS	2

/* A timer that is this late is not being run. */
#define LATE_NS		(100 * NSEC_PER_MSEC)

/* The head of a node's list of blocked readers lies within so many bytes of it. */
#define RCU_NODE_BYTES	1024

/**
 * struct search - for one waiter's holders
 * @survey: that it is in
 * @waiter: that
 * @found: those so far
 */
struct search {
	struct nw_survey *survey;
	struct nw_task *waiter;
	struct nw_holders *found;
};

/* If there are too many, those that have held on for longest stay. */
static void offer(struct search *search, u32 tid, int cpu, u64 mark, enum nw_evidence evidence)
{
	const struct nw_holders *last = &search->waiter->sleep.holders;
	struct nw_holder holder = {
		tid, cpu, mark, search->survey->pass, evidence, NW_HOLD_LIKELY,
	};
	struct nw_holders *found = search->found;
	struct nw_holder *newest = found->list;

	for (const struct nw_holder *old = last->list; old < last->list + last->count; old++) {
		if (old->tid != tid || old->cpu != cpu || old->mark != mark)
			continue;
		holder.since = old->since;
		holder.confirmed = true;
	}
	if (found->count < NW_MAX_CANDIDATES) {
		found->list[found->count++] = holder;
		return;
	}
	for (unsigned int i = 1; i < NW_MAX_CANDIDATES; i++) {
		if (found->list[i].since > newest->since)
			newest = &found->list[i];
	}
	if (holder.since < newest->since)
		*newest = holder;
}

static void offer_cpu(struct search *search, const struct nw_node *cpu, enum nw_evidence evidence)
{
	offer(search, 0, cpu->cpu, 0, evidence);
}

/* @task may be anything. */
static void offer_task_at(struct search *search, u64 task, enum nw_evidence evidence)
{
	struct task_struct *its;

	rcu_read_lock();
	its = nw_task_at(task);
	if (its)
		offer(search, its->pid, -1, nw_current_work(its).item, evidence);
	rcu_read_unlock();
}

/* Returns whether it was this waiter's turn. */
static bool walk(struct search *search, void (*visit)(struct task_struct *task, void *search))
{
	struct nw_sleep *sleep = &search->waiter->sleep;
	struct nw_survey *survey = search->survey;
	unsigned int rest = survey->walks_wanted_before / MAX_WALKS;

	survey->walks_wanted++;
	if (survey->walks == MAX_WALKS || (sleep->walked && survey->pass <= sleep->walked + rest)) {
		search->found->count = sleep->holders.count;
		memcpy(search->found->list, sleep->holders.list, sizeof(sleep->holders.list));
		return false;
	}
	survey->walks++;
	sleep->walked = survey->pass;
	nw_walk_tasks(visit, search);
	return true;
}

/* Any CPU that has not scheduled for most of the wait. */
static void offer_unscheduled(struct search *search)
{
	struct nw_survey *survey = search->survey;

	for (const struct nw_node *cpu = nw_busy_cpus(survey); cpu; cpu = cpu->next) {
		if (nw_stays_stuck(survey, cpu) &&
		    cpu->live.stuck_ns >= nw_asleep_ns(survey, search->waiter) / 2)
			offer_cpu(search, cpu, NW_EVIDENCE_UNSCHEDULED);
	}
}

/* For a task that could run there. If the CPU does schedule, a real-time task may be keeping it. */
static void find_cpu_holder(struct search *search, int cpu)
{
	const struct nw_node *stuck = nw_stuck_cpu(search->survey, cpu);
	const struct task_struct *task;

	if (stuck) {
		offer_cpu(search, stuck, NW_EVIDENCE_RUNQUEUE);
		return;
	}
	if (nw_is_starved_task(search->waiter)) {
		offer(search, search->waiter->rival, -1, 0, NW_EVIDENCE_RUNQUEUE);
		return;
	}
	rcu_read_lock();
	task = nw_task_at((u64)nw_running_task(cpu));
	if (task && task != current)
		offer(search, task->pid, -1, 0, NW_EVIDENCE_RUNQUEUE);
	rcu_read_unlock();
}

static bool is_in_the_way(const struct nw_work *work, const struct nw_work *running,
			  const struct task_struct *worker)
{
	if (work->item && running->item == work->item)
		return true;
	if (!work->lane)
		return work->queue && running->queue == work->queue;
	if (work->held_back)
		return work->cpu < 0 ? running->queue == work->queue : running->lane == work->lane;
	/* A CPU's pool starts no other item while one of its workers is runnable. */
	return work->cpu >= 0 && running->pool == work->pool && task_is_running(worker);
}

static void visit_worker(struct task_struct *task, void *data)
{
	struct nw_work running = nw_current_work(task);
	struct search *search = data;

	if (running.item && is_in_the_way(&search->waiter->sleep.work, &running, task))
		offer(search, task->pid, -1, running.item, NW_EVIDENCE_WORKER);
}

static void find_workers(struct search *search)
{
	const struct nw_work *work = &search->waiter->sleep.work;

	if (work->worker)
		offer_task_at(search, work->worker, NW_EVIDENCE_WORKER);
	else if ((work->item || work->queue) && walk(search, visit_worker) &&
		 !search->found->count && !work->held_back && work->cpu >= 0 &&
		 work->cpu < nr_cpu_ids)
		find_cpu_holder(search, work->cpu);
}

static void visit_kthread(struct task_struct *task, void *data)
{
	struct search *search = data;

	if (nw_is_awaited_kthread(task, search->waiter->sleep.wait.address))
		offer(search, task->pid, -1, 0, NW_EVIDENCE_THREAD);
}

/* Between its callbacks, such a thread sleeps interruptibly or is parked. */
static void visit_runner(struct task_struct *task, void *data)
{
	struct search *search = data;
	bool for_irq = search->waiter->sleep.wait.kind == NW_WAIT_IRQ_THREAD;

	if (READ_ONCE(task->flags) & PF_KTHREAD &&
	    (task_is_running(task) || nw_is_uninterruptible(READ_ONCE(task->__state))) &&
	    str_has_prefix(task->comm, for_irq ? "irq/" : "cpuhp/"))
		offer(search, task->pid, -1, 0, NW_EVIDENCE_CALLBACK);
}

/* RCU lists the readers that have met the scheduler. The last of each list is its oldest. */
static void visit_reader(struct task_struct *task, void *search)
{
#ifdef CONFIG_PREEMPT_RCU
	u64 node = (u64)READ_ONCE(task->rcu_blocked_node);

	if (node && READ_ONCE(task->rcu_read_lock_nesting) > 0 &&
	    (u64)READ_ONCE(task->rcu_node_entry.next) - node < RCU_NODE_BYTES)
		offer(search, task->pid, -1, node, NW_EVIDENCE_READER);
#endif
}

/* The CPU that has failed to run the timer which is to end the wait; negative if there is none. */
static int late_timers_cpu(const struct nw_task *waiter)
{
	const struct nw_wait *wait = &waiter->sleep.wait;

	if (!wait->timer)
		return ktime_get_ns() - LATE_NS > wait->deadline_ns ? waiter->cpu : -1;
	if (time_before(jiffies, wait->expires + nsecs_to_jiffies(LATE_NS)))
		return -1;
	return nw_u32_at(wait->timer + offsetof(struct timer_list, flags)) & TIMER_CPUMASK;
}

static void find_timers_holder(struct search *search)
{
	int cpu = late_timers_cpu(search->waiter);
	const struct nw_node *stuck = cpu < 0 ? NULL : nw_stuck_cpu(search->survey, cpu);

	if (!stuck)
		return;
	search->found->resource = NW_RESOURCE_CPU;
	offer_cpu(search, stuck, NW_EVIDENCE_RUNQUEUE);
}

static void find_others(struct search *search, const struct nw_wait *wait)
{
	switch (wait->kind) {
	case NW_WAIT_WORK:
	case NW_WAIT_WORKQUEUE:
		find_workers(search);
		break;
	case NW_WAIT_KTHREAD_WORK:
		offer_task_at(search, nw_flushed_kthread_worker(wait->address), NW_EVIDENCE_WORKER);
		break;
	case NW_WAIT_KTHREAD:
		if (wait->address)
			walk(search, visit_kthread);
		break;
	case NW_WAIT_IRQ_THREAD:
	case NW_WAIT_HOTPLUG_THREAD:
		walk(search, visit_runner);
		break;
	case NW_WAIT_RCU:
		if (IS_ENABLED(CONFIG_PREEMPT_RCU) && !walk(search, visit_reader))
			break;
		fallthrough;
	case NW_WAIT_STOP:
		offer_unscheduled(search);
		break;
	default:
		if (wait->timer || wait->deadline_ns)
			find_timers_holder(search);
	}
}

static noinline_for_stack void find(struct nw_survey *survey, struct nw_task *waiter)
{
	const struct nw_wait *wait = &waiter->sleep.wait;
	struct nw_holders found = { .resource = wait->resource };
	struct search search = { survey, waiter, &found };

	if (wait->resource == NW_RESOURCE_CPU)
		find_cpu_holder(&search, waiter->cpu);
	else if (!wait->lock_type)
		find_others(&search, wait);
	for (unsigned int i = 0; i < found.count; i++) {
		u32 tid = found.list[i].tid;
		struct nw_task *holder = tid ? nw_survey_want(survey, tid) : NULL;

		if (holder)
			nw_look_at_task(survey, holder, wait);
	}
	if (wait->lock_type && wait->address && wait->resource != NW_RESOURCE_FREEZE)
		nw_find_owners(survey, waiter, &found);
	waiter->sleep.holders = found;
}

/* The way to a work item leads past all its other flushers, so it is not gone in every pass. */
static void locate_work(struct nw_sleep *sleep)
{
	const struct nw_wait *wait = &sleep->wait;

	if (wait->kind == NW_WAIT_WORKQUEUE)
		sleep->work = (struct nw_work) { .queue = wait->address, .cpu = -1 };
	else if (!wait->address)
		sleep->work = (struct nw_work) { .item = wait->work, .cpu = -1 };
	else if (sleep->work_looks++ < WORK_LOOKS || nw_work_has_moved(&sleep->work))
		sleep->work = nw_flushed_work(wait->address);
}

static u64 key_of(struct nw_sleep *sleep)
{
	const struct nw_work *work = &sleep->work;

	if (sleep->wait.resource == NW_RESOURCE_RCU)
		return sleep->wait.kind;
	if (sleep->wait.resource == NW_RESOURCE_CPU ||
	    (sleep->wait.kind != NW_WAIT_WORK && sleep->wait.kind != NW_WAIT_WORKQUEUE))
		return sleep->wait.address;
	locate_work(sleep);
	if (work->lane)
		return work->worker ?: work->lane + work->held_back;
	return work->item ?: work->queue;
}

/* The other may have come later, and have missed a hand-over. */
static void adopt(struct nw_holders *holders, const struct nw_holders *others, u64 now)
{
	u64 moved_ns = holders->turn && holders->turn != others->turn ? now : holders->moved_ns;

	*holders = *others;
	holders->moved_ns = max(holders->moved_ns, moved_ns);
}

void nw_find_holders(struct nw_survey *survey, struct nw_task *waiter)
{
	struct nw_sleep *sleep = &waiter->sleep;
	const struct nw_task **first;

	/* Thousands may wait for the same. */
	sleep->key = key_of(sleep);
	first = &survey->firsts[hash_64(sleep->key, NW_FIRST_BITS)];
	if (*first && (*first)->sleep.key == sleep->key &&
	    (*first)->sleep.wait.resource == sleep->wait.resource) {
		adopt(&sleep->holders, &(*first)->sleep.holders, survey->clock.ns);
		return;
	}
	find(survey, waiter);
	if (sleep->key)
		*first = waiter;
}
