/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A survey: the tasks that are blocked, and those that they wait for, followed from one pass to
 * the next. The detector has one, and so has each reader of /proc/nmiwatch/why. A survey belongs
 * to that one task, so it has no lock, and all of its functions may sleep.
 *
 * It holds no reference to any task, but looks each up again by its id.
 */
#ifndef NW_HUNG_SURVEY_H
#define NW_HUNG_SURVEY_H

#include <linux/xarray.h>

#include "analysis/look.h"
#include "analysis/loops.h"
#include "analysis/task_rules.h"
#include "clock.h"
#include "compat/workers.h"
#include "wait.h"
#include "watchdog/snapshot/collect.h"

#define NW_FIRST_BITS		6
#define NW_OUTRANKED_STEP	2

/**
 * struct nw_holder - a task or a CPU that keeps another waiting
 * @tid: the task; zero for a CPU, and for an owner that was gone before it was seen
 * @cpu: the CPU, or negative
 * @mark: stays the same for as long as it is the same hold, such as its work item
 * @since: the first of the passes that have found it
 * @evidence: for it
 * @hold: for a lock; NW_HOLD_LIKELY for the rest
 * @function: the one that is to unlock it, or zero
 * @confirmed: a second look has found it too
 * @comm: the task's name
 */
struct nw_holder {
	u32 tid;
	int cpu;
	u64 mark;
	unsigned int since;
	enum nw_evidence evidence;
	enum nw_hold hold;
	u64 function;
	bool confirmed;
	char comm[NW_COMM_LEN];
};

/**
 * struct nw_holders - all that keep one task waiting
 * @count: how many of @list are valid
 * @list: those
 * @resource: what they keep from it
 * @turn: of its lock, as in struct nw_lock_state
 * @moved_ns: when that was last seen to be handed on, by the survey's clock; or zero
 * @search_ns: when all tasks may next be searched for its readers
 */
struct nw_holders {
	unsigned int count;
	struct nw_holder list[NW_MAX_CANDIDATES];
	enum nw_resource resource;
	u64 turn;
	u64 moved_ns;
	u64 search_ns;
};

struct nw_hang;

/**
 * struct nw_sleep - what is known of a task since it last ran
 * @pass: the first that saw it so
 * @since_ns: when that was, by the survey's clock
 * @start_ns: and by nw_now()
 * @lead_ns: how much earlier it may have begun
 * @has_wait: @wait is valid, and so is the task's stack
 * @has_code: the task's outlook is valid
 * @in_main_loop: as in struct nw_owner_facts; valid with that
 * @idles_at_top: likewise
 * @excused: it is no hang, however long it lasts
 * @wait: what for
 * @work: where its work item is, if it waits for one
 * @work_looks: how often that has been found
 * @key: the same for all that have the same holders; zero if that cannot be told
 * @walked: the latest pass that went through all tasks for those
 * @holders: those
 * @hang: the detector's; the one that it is part of
 * @listed: or is yet to join, and whose report has it as a victim
 */
struct nw_sleep {
	unsigned int pass;
	u64 since_ns;
	u64 start_ns;
	u64 lead_ns;
	bool has_wait;
	bool has_code;
	bool in_main_loop;
	bool idles_at_top;
	bool excused;
	struct nw_wait wait;
	struct nw_work work;
	unsigned int work_looks;
	u64 key;
	unsigned int walked;
	struct nw_holders holders;
	struct nw_hang *hang;
	struct nw_hang *listed;
};

/**
 * struct nw_task - a task in a survey
 * @stuck: its node; comes first, for nw_task_of()
 * @list: in the survey, oldest first
 * @todo: among those that this pass has yet to visit
 * @tgid: its process
 * @born_ns: its start_time, which tells it from a later task with that id
 * @state: its __state at this pass, like the next five
 * @on_cpu: it was running
 * @cpu: there, or last
 * @switches: how often it has left a CPU
 * @sleeps: how often of its own accord
 * @rt_waiter: as nw_rt_waiter_of()
 * @rival: the real-time task that was last seen on its CPU while it was runnable
 * @outranked: rises with each pass that sees that, and falls with any other
 * @has_run: since it came into the survey
 * @wanted: the latest pass in which another waited for it
 * @visited: the latest that has queued it
 * @won_lock: one that its waiters have seen change hands, and this task hold since
 * @sleep: the present one
 * @loops: what the looks at its code have found; NULL before the first
 * @owner: of the loop that keeps it, by those
 * @naps: how many of them found it asleep
 * @waits: and how many waiting for something that has an owner
 * @nap_hash: that of its frames in the last that found it asleep
 * @repeats: the one before had the same
 * @stack_hash: of its frames
 * @cause: the same for all tasks that are blocked for one cause, in this pass
 * @mark: for whoever sorts or prints the tasks
 */
struct nw_task {
	struct nw_stuck stuck;
	struct list_head list;
	struct list_head todo;
	u32 tgid;
	u64 born_ns;
	unsigned int state;
	bool on_cpu;
	int cpu;
	unsigned long switches;
	unsigned long sleeps;
	u64 rt_waiter;
	u32 rival;
	unsigned int outranked;
	bool has_run;
	unsigned int wanted;
	unsigned int visited;
	u64 won_lock;
	struct nw_sleep sleep;
	struct nw_loops *loops;
	struct nw_owner owner;
	unsigned int naps;
	unsigned int waits;
	u32 nap_hash;
	bool repeats;
	u32 stack_hash;
	u64 cause;
	bool mark;
};

/**
 * struct nw_survey - all that is known, and room to find out more
 * @by_tid: the tasks
 * @tasks: the same, as a list
 * @count: how many
 * @skipped: how many blocked ones the latest scan had no room for
 * @scanned_ns: when that was, by @clock
 * @pass: counts them
 * @clock: the time that has been witnessed, so a pause of the machine adds little
 * @period_ns: between passes; for the owner to set, like the next two
 * @patience_ns: a task that has been seen to run is blocked once it has slept this long
 * @brief: it is over before a threshold could tell a busy lock from a stuck one
 * @todo: the tasks that this pass has yet to visit
 * @searches: how many it has made for a lock's readers
 * @walks: how often it has gone through all tasks for other holders
 * @walks_wanted: how often it has wanted to
 * @walks_wanted_before: the same for the pass before
 * @firsts: a waiter that it has found the holders for, by a hash of its key
 * @imaged: the task that @image is of, if that is from this pass
 * @has_cpus: @analysis is from this pass
 * @image: the latest
 * @stranger: the sleep in that, if the task is not in the survey; it has only the wait
 * @look: at its code
 * @analysis: of the stuck CPUs
 * @scratch: for that
 * @cpus: its nodes
 */
struct nw_survey {
	struct xarray by_tid;
	struct list_head tasks;
	unsigned int count;
	unsigned int skipped;
	u64 scanned_ns;
	unsigned int pass;
	struct nw_length clock;
	u64 period_ns;
	u64 patience_ns;
	bool brief;

	struct list_head todo;
	unsigned int searches;
	unsigned int walks;
	unsigned int walks_wanted;
	unsigned int walks_wanted_before;
	const struct nw_task *firsts[1 << NW_FIRST_BITS];
	const struct nw_task *imaged;
	bool has_cpus;
	struct nw_image image;
	struct nw_sleep stranger;
	struct nw_look look;
	struct nw_analysis analysis;
	union nw_collect_scratch scratch;
	struct nw_stuck cpus[];
};

static inline size_t nw_survey_size(void)
{
	struct nw_survey *survey;

	return struct_size(survey, cpus, nr_cpu_ids + NW_MAX_TASKS);
}

/* For a node that has @task set. */
static inline struct nw_task *nw_task_of(const struct nw_node *node)
{
	return (struct nw_task *)node;
}

/* The function that is blamed at the end of its chain, or zero. */
static inline u64 nw_guilty_of(const struct nw_task *task)
{
	return nw_follow(&task->stuck.node)->guilty;
}

static inline u64 nw_asleep_ns(const struct nw_survey *survey, const struct nw_task *task)
{
	return survey->clock.ns - task->sleep.since_ns;
}

/* For a wait of which only the kind is known. */
static inline u64 nw_vague_cause(enum nw_resource resource)
{
	return U64_MAX - resource;
}

static inline bool nw_is_vague(u64 cause)
{
	return cause > nw_vague_cause(NW_RESOURCES);
}

/* Killable sleeps count, and so does one for a spinlock. An idle or a frozen one does not. */
static inline bool nw_is_uninterruptible(unsigned int state)
{
	return state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT) &&
	       !(state & (TASK_NOLOAD | TASK_FROZEN));
}

/* The kernel lets it run for a moment each second, which does not make it any less of a victim. */
static inline bool nw_is_starved_task(const struct nw_task *task)
{
	return task->outranked > NW_OUTRANKED_STEP;
}

/* It has stayed in one wait, of any sort. Otherwise it runs, or polls. */
static inline bool nw_is_blocked(const struct nw_survey *survey, const struct nw_task *task)
{
	return task->sleep.has_wait && task->sleep.pass < survey->pass &&
	       (!task->has_run || nw_asleep_ns(survey, task) >= survey->patience_ns);
}

/* Given time, it is hung. */
static inline bool nw_may_be_hung(const struct nw_survey *survey, const struct nw_task *task)
{
	return nw_is_uninterruptible(task->state) && nw_is_blocked(survey, task) &&
	       !task->sleep.excused;
}

/* Its lock has changed hands during a brief survey, so whoever has it now is not to blame. */
static inline bool nw_awaits_busy_lock(const struct nw_survey *survey, const struct nw_task *task)
{
	return survey->brief && task->sleep.holders.moved_ns;
}

/* @survey is zeroed memory of nw_survey_size(). */
void nw_survey_init(struct nw_survey *survey);
void nw_survey_clear(struct nw_survey *survey);

/* Moves the clock on, by no more than @most_ns. */
static inline void nw_survey_witness(struct nw_survey *survey, u64 most_ns)
{
	nw_length_advance(&survey->clock, most_ns / NW_MAX_GAP_PERIODS, nw_now());
}

/* Begins a pass: moves the clock on, sees who has run, and forgets those who no longer matter. */
void nw_survey_refresh(struct nw_survey *survey);

/* Adds the tasks that are in uninterruptible sleep. Returns how long that took. */
u64 nw_survey_scan(struct nw_survey *survey);

/* Adds the task with this id, and has this pass visit it. NULL if there is none, or no memory. */
struct nw_task *nw_survey_want(struct nw_survey *survey, u32 tid);

/* Has this pass visit it, once. */
void nw_survey_queue(struct nw_survey *survey, struct nw_task *task);

#endif
