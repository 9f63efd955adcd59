// SPDX-License-Identifier: GPL-2.0
/*
 * A mutex, an rt_mutex and a write-locked rwsem have their owner on record. An rwsem's readers and
 * a semaphore's holder are known only by their code, which is on its way to unlock that very lock.
 */
#include <linux/timekeeping.h>

#include "code.h"
#include "compat/any_task.h"
#include "cpus.h"
#include "owners.h"
#include "watchdog/incident/symbol.h"

/* In one search for readers. */
#define MAX_LOOKS	48
#define MAX_IMAGES	2048

/* In one pass. */
#define MAX_SEARCHES	4

/* How many stacks of the lock's own waiters it remembers, so as to look at each but once. */
#define MAX_STACKS	8

/* Between the scheduler's clock and CLOCK_MONOTONIC, which drift apart by less than 1 in 1,000. */
#define SLACK_NS(ns)	(20 * NSEC_PER_MSEC + (ns) / 1000)

/* A lock in an allocated object belongs to the code that waits for it. */
static noinline_for_stack bool is_modules_lock(const struct nw_wait *wait)
{
	struct nw_symbol symbol;

	nw_lookup(&symbol, wait->address);
	if (!symbol.size)
		nw_lookup(&symbol, wait->place);
	return nw_is_in_module(&symbol);
}

/* For the survey's image, which is of a task in @own. */
static enum nw_hold judge_image(const struct nw_survey *survey, const struct nw_outlook *outlook,
				const struct nw_sleep *own, const struct nw_wait *wait,
				u64 *function)
{
	const struct nw_image *image = &survey->image;
	struct nw_owner_facts facts = {
		.outlook = outlook,
		.words = image->words,
		.nr_words = image->in_user ? 0 : image->sleeper.count + NW_REG_FLAGS,
		/* The kernel's own code can hold a lock while it waits for input. */
		.at_rest = own->wait.at_rest || (own->wait.for_input && is_modules_lock(wait)),
		.idle = image->state && !nw_is_uninterruptible(image->state),
		.in_main_loop = own->in_main_loop,
		.idles_at_top = own->idles_at_top,
		.awaits_it = own->wait.address == wait->address,
		.lock = wait->address,
		.of_module = is_modules_lock(wait),
	};

	return nw_judge_hold(&facts, function);
}

/* Adds what this pass shows. */
static void judge(struct nw_survey *survey, struct nw_holder *holder, const struct nw_wait *wait)
{
	struct nw_task *task = nw_survey_want(survey, holder->tid);
	enum nw_hold hold;
	u64 function;

	if (!task)
		return;
	memcpy(holder->comm, task->stuck.comm, NW_COMM_LEN);
	if (!nw_look_at_task(survey, task, wait)) {
		if (!holder->hold && !nw_node_for(survey, task)->task)
			holder->hold = NW_HOLD_LIKELY;
		return;
	}
	hold = judge_image(survey, &task->stuck.outlook, &task->sleep, wait, &function);
	/* An interrupt can catch it in code from which the look finds no way out. */
	if (holder->hold == NW_HOLD_SHOWN && hold != NW_HOLD_LEFT && !task->stuck.outlook.whole &&
	    !survey->image.state)
		return;
	holder->hold = nw_join_holds(holder->hold, hold);
	holder->function = function;
}

/*
 * The memory of an owner that has exited is soon another task's. That one cannot have taken the
 * lock without an unlock, which wakes the first waiter.
 */
static bool came_later(const struct task_struct *owner, const struct task_struct *first)
{
	u64 asleep_ns = first && !task_is_running(first) ? nw_since_last_run_ns(first) : 0;

	return asleep_ns && owner->start_time + asleep_ns > ktime_get_ns() + SLACK_NS(asleep_ns);
}

static void find_owner(struct nw_survey *survey, const struct nw_task *waiter,
		       const struct nw_lock_state *state, struct nw_holders *found)
{
	const struct nw_holders *last = &waiter->sleep.holders;
	struct nw_holder *holder = found->list;
	const struct task_struct *owner;
	u64 address = state->owner;
	bool exited, later;

	*holder = (struct nw_holder) {
		.cpu = -1, .mark = address, .since = survey->pass, .evidence = NW_EVIDENCE_OWNER,
	};
	if (last->count && last->list->mark == address) {
		*holder = *last->list;
		holder->confirmed = true;
	}
	found->count = 1;

	rcu_read_lock();
	owner = nw_task_at(address);
	exited = !owner || READ_ONCE(owner->exit_state) || holder->hold == NW_HOLD_EXITED ||
		 (holder->tid && holder->tid != owner->pid);
	later = owner && came_later(owner, nw_task_at(state->first));
	if (owner && !holder->confirmed) {
		holder->tid = owner->pid;
		memcpy(holder->comm, owner->comm, NW_COMM_LEN - 1);
	}
	rcu_read_unlock();

	if (!exited)
		judge(survey, holder, &waiter->sleep.wait);
	if (exited || (later && holder->hold != NW_HOLD_SHOWN)) {
		holder->tid = exited ? holder->tid : 0;
		holder->hold = NW_HOLD_EXITED;
	}
}

/**
 * struct search - one for the readers of a lock
 * @wait: for that
 * @found: those so far
 * @images: how many tasks' stacks have been read
 * @looks: and of how many the code
 * @nr_stacks: how many of @stacks are valid
 * @stacks: the hashes of those of the lock's own waiters, that have been
 */
struct search {
	const struct nw_wait *wait;
	struct nw_holders *found;
	unsigned int images;
	unsigned int looks;
	unsigned int nr_stacks;
	u32 stacks[MAX_STACKS];
};

static bool is_known(struct nw_survey *survey, struct search *search, u32 tid)
{
	const struct nw_task *task = xa_load(&survey->by_tid, tid);

	for (unsigned int i = 0; i < search->found->count; i++) {
		if (search->found->list[i].tid == tid)
			return true;
	}
	if (!task || task->sleep.wait.address != search->wait->address)
		return false;
	for (unsigned int i = 0; i < search->nr_stacks; i++) {
		if (search->stacks[i] == task->stack_hash)
			return true;
	}
	if (search->nr_stacks < MAX_STACKS)
		search->stacks[search->nr_stacks++] = task->stack_hash;
	return false;
}

static void consider(struct nw_survey *survey, struct search *search, u32 tid)
{
	struct nw_holder holder = {
		.tid = tid, .cpu = -1, .since = survey->pass, .evidence = NW_EVIDENCE_UNLOCK,
	};
	struct nw_sleep *own = &survey->stranger;

	cond_resched();
	if (is_known(survey, search, tid))
		return;
	search->images++;
	survey->imaged = NULL;
	if (!nw_take_image(&survey->image, tid))
		return;
	nw_read_wait(&own->wait, &survey->image);
	if (own->wait.at_rest)
		return;
	search->looks++;
	nw_look_at_image(survey, &own->wait);
	holder.hold = judge_image(survey, &survey->look.outlook, own, search->wait,
				  &holder.function);
	if (holder.hold != NW_HOLD_SHOWN)
		return;
	judge(survey, &holder, search->wait);
	search->found->list[search->found->count++] = holder;
}

/* One with interrupts off gives no image. Its own looks have found it lowering the count. */
static void consider_cpu(struct nw_survey *survey, struct search *search, const struct nw_node *cpu)
{
	const struct nw_outlook *outlook = cpu->live.outlook;
	u32 tid = nw_stuck_of(cpu)->tid;

	if (!outlook || !tid || !cpu->masked || !nw_stays_stuck(survey, cpu) ||
	    is_known(survey, search, tid))
		return;
	for (unsigned int i = 0; i < outlook->nr_writes; i++) {
		const struct nw_write *write = &outlook->writes[i];

		if (write->kind < NW_WRITE_LOWER || !nw_hits(write, search->wait->address, 1) ||
		    !nw_survey_want(survey, tid))
			continue;
		search->found->list[search->found->count++] = (struct nw_holder) {
			tid, -1, 0, survey->pass, NW_EVIDENCE_UNLOCK, NW_HOLD_SHOWN,
			write->function,
		};
		return;
	}
}

/* The next task from @tid on that sleeps interruptibly, or the next that does not. */
static u32 next_to_consider(u32 tid, bool interruptible)
{
	const struct task_struct *task;
	bool wanted = false;
	struct pid *pid;

	for (; tid; tid++, cond_resched()) {
		rcu_read_lock();
		pid = find_ge_pid(tid, &init_pid_ns);
		tid = pid_nr(pid);
		task = pid_task(pid, PIDTYPE_PID);
		wanted = task && !(READ_ONCE(task->__state) & TASK_NOLOAD) &&
			 !!(READ_ONCE(task->__state) & TASK_INTERRUPTIBLE) == interruptible;
		rcu_read_unlock();
		if (wanted || !tid)
			break;
	}
	return tid;
}

static noinline_for_stack void search_all(struct nw_survey *survey, const struct nw_wait *wait,
					  const struct nw_lock_state *state,
					  struct nw_holders *found)
{
	unsigned int most = clamp(state->readers, 1U, (unsigned int)NW_MAX_CANDIDATES);
	struct search search = { wait, found };
	const struct task_struct *latest;
	u32 tid;

	rcu_read_lock();
	latest = nw_task_at(state->owner);
	tid = latest ? latest->pid : 0;
	rcu_read_unlock();
	if (tid && found->count < most)
		consider(survey, &search, tid);
	for (const struct nw_node *cpu = nw_busy_cpus(survey); cpu && found->count < most;
	     cpu = cpu->next)
		consider_cpu(survey, &search, cpu);
	for (int interruptible = 0; interruptible < 2; interruptible++) {
		tid = 0;
		while (found->count < most && search.looks < MAX_LOOKS &&
		       search.images < MAX_IMAGES) {
			tid = next_to_consider(tid + 1, interruptible);
			if (!tid)
				break;
			consider(survey, &search, tid);
		}
	}
}

static void find_readers(struct nw_survey *survey, const struct nw_task *waiter,
			 const struct nw_lock_state *state, struct nw_holders *found)
{
	const struct nw_holders *last = &waiter->sleep.holders;

	for (unsigned int i = 0; i < last->count; i++) {
		struct nw_holder *holder = &found->list[found->count];

		*holder = last->list[i];
		holder->confirmed = true;
		if (holder->evidence != NW_EVIDENCE_UNLOCK ||
		    !xa_load(&survey->by_tid, holder->tid))
			continue;
		judge(survey, holder, &waiter->sleep.wait);
		found->count += holder->hold == NW_HOLD_SHOWN;
	}
	/* A search is slow, so the time between two keeps growing. */
	if (survey->clock.ns < found->search_ns || survey->searches++ >= MAX_SEARCHES)
		return;
	search_all(survey, &waiter->sleep.wait, state, found);
	found->search_ns = survey->clock.ns + nw_asleep_ns(survey, waiter) + survey->period_ns;
}

void nw_find_owners(struct nw_survey *survey, const struct nw_task *waiter,
		    struct nw_holders *found)
{
	const struct nw_holders *last = &waiter->sleep.holders;
	const struct nw_wait *wait = &waiter->sleep.wait;
	struct nw_lock_state state = nw_read_lock(wait->lock_type, wait->address);

	found->turn = state.turn;
	found->search_ns = last->search_ns;
	found->moved_ns = last->moved_ns;
	if (last->turn && last->turn != state.turn)
		found->moved_ns = survey->clock.ns;
	else if (state.shared)
		find_readers(survey, waiter, &state, found);
	else if (state.owner)
		find_owner(survey, waiter, &state, found);
}
