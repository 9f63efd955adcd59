// SPDX-License-Identifier: GPL-2.0
/*
 * The workqueues' structures are private. These are their first fields, which have been the same
 * from Linux 6.1 to 7.3. With another layout the reads still do not fault.
 */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "compat/any_task.h"
#include "compat/workers.h"

/* Of other flushers, that are ahead in the same list. */
#define MAX_AHEAD	4096

#define LANE_MASK	(~0ULL << (WORK_STRUCT_COLOR_SHIFT + WORK_STRUCT_COLOR_BITS))

struct worker_start {
	struct list_head entry;
	struct work_struct *current_work;
	work_func_t current_func;
	struct lane_start *current_pwq;
};

struct pool_start {
	raw_spinlock_t lock;
	int cpu;
};

struct lane_start {
	struct pool_start *pool;
	struct queue_start *wq;
};

struct queue_start {
	struct list_head pwqs;
	struct list_head list;
	struct mutex mutex;	/* never taken here */
	int colors[3];
	struct flusher *first_flusher;
	struct list_head flusher_queue;
	struct list_head flusher_overflow;
};

/* These lie on the waiter's stack. */
struct barrier {
	struct work_struct work;
	struct completion done;
};

struct kthread_barrier {
	struct kthread_work work;
	struct completion done;
};

struct flusher {
	struct list_head list;
	int color;
	struct completion done;
};

struct canceller {
	struct wait_queue_entry wait;
	struct work_struct *work;
};

#define FIRST_FLUSHER		offsetof(struct queue_start, first_flusher)
#define SWAIT_LINKS		offsetof(struct swait_queue, task_list)
#define COMPLETION_LINKS	offsetof(struct completion, wait.task_list)

u64 nw_awaited_completion(const struct nw_sleeper *sleeper)
{
	for (unsigned int i = 0; i + 2 < nw_near_words(sleeper); i++) {
		u64 links = sleeper->sp + i * sizeof(u64) + SWAIT_LINKS;
		u64 head = sleeper->words[i + 1];

		if (sleeper->words[i] == sleeper->task && head == sleeper->words[i + 2] &&
		    head != links && nw_word_at(head) == links)
			return head - COMPLETION_LINKS;
	}
	return 0;
}

static void find_lane(struct nw_work *work, u64 lane)
{
	work->lane = lane;
	work->queue = nw_field_of(lane, struct lane_start, wq);
	work->pool = nw_field_of(lane, struct lane_start, pool);
	work->cpu = work->pool ? nw_u32_at(work->pool + offsetof(struct pool_start, cpu)) : -1;
}

/* A worker's list of what it is to run next is followed by its task. */
static u64 worker_with_list(u64 head)
{
	struct task_struct *task;
	u64 worker;

	rcu_read_lock();
	task = nw_task_at(nw_word_at(head + sizeof(struct list_head)));
	worker = task ? nw_current_work(task).worker : 0;
	rcu_read_unlock();
	return worker;
}

/* The barrier comes after its work item, or in the list of the worker that has taken that. */
struct nw_work nw_flushed_work(u64 completion)
{
	u64 barrier = completion - offsetof(struct barrier, done), item = barrier;
	u64 data = nw_field_of(barrier, struct work_struct, data);
	u64 function = nw_field_of(barrier, struct work_struct, func);
	struct nw_work work = { .cpu = -1 };

	if (!(data & WORK_STRUCT_PWQ))
		return work;
	find_lane(&work, data & LANE_MASK);
	for (int i = 0; i < MAX_AHEAD; i++) {
		u64 node = nw_field_of(item, struct work_struct, entry.prev);

		cond_resched();
		work.worker = worker_with_list(node);
		item = node - offsetof(struct work_struct, entry);
		if (work.worker || !node)
			break;
		if (nw_field_of(item, struct work_struct, func) == function)
			continue;
		if (work.item)
			break;
		/* It is yet to run. One that is running too has it in that worker's list. */
		work.item = item;
		work.held_back = nw_field_of(item, struct work_struct, data) & WORK_STRUCT_INACTIVE;
	}
	return work;
}

bool nw_work_has_moved(const struct nw_work *work)
{
	u64 data = nw_field_of(work->item, struct work_struct, data);

	return !work->worker &&
	       (!(data & WORK_STRUCT_LINKED) || !!(data & WORK_STRUCT_INACTIVE) != work->held_back);
}

u64 nw_cancelled_work(const struct nw_sleeper *sleeper)
{
	for (unsigned int i = 0; i < nw_near_words(sleeper); i++) {
		u64 at = sleeper->sp + i * sizeof(u64) - offsetof(struct canceller, wait.private);
		u64 links = at + offsetof(struct canceller, wait.entry);

		if (sleeper->words[i] == sleeper->task &&
		    nw_field_of(nw_word_at(links), struct list_head, prev) == links)
			return nw_field_of(at, struct canceller, work);
	}
	return 0;
}

static bool is_flusher(u64 flusher)
{
	u64 links = nw_word_at(flusher + offsetof(struct flusher, done) + COMPLETION_LINKS);

	return nw_stack_has(nw_field_of(links - SWAIT_LINKS, struct swait_queue, task), flusher);
}

static u64 first_flusher_of(u64 queue)
{
	return nw_word_at(queue + FIRST_FLUSHER);
}

u64 nw_flushed_queue(u64 completion, const struct nw_sleeper *sleeper)
{
	u64 flusher = completion - offsetof(struct flusher, done), head = flusher, queue;

	/* The first is in no list. */
	if (nw_word_at(flusher) == flusher) {
		for (unsigned int i = 0; i < nw_near_words(sleeper); i++) {
			queue = sleeper->words[i];
			if (!nw_is_on_stack(sleeper, queue + FIRST_FLUSHER) &&
			    first_flusher_of(queue) == flusher)
				return queue;
		}
		return 0;
	}
	for (int i = 0; i < MAX_AHEAD && is_flusher(head); i++, cond_resched())
		head = nw_field_of(head, struct list_head, prev);
	queue = head - offsetof(struct queue_start, flusher_overflow);
	if (!is_flusher(first_flusher_of(queue)))
		queue = head - offsetof(struct queue_start, flusher_queue);
	return is_flusher(first_flusher_of(queue)) ? queue : 0;
}

u64 nw_flushed_kthread_worker(u64 completion)
{
	u64 barrier = completion - offsetof(struct kthread_barrier, done);

	return nw_field_of(nw_field_of(barrier, struct kthread_work, worker), struct kthread_worker,
			   task);
}

struct nw_work nw_current_work(struct task_struct *task)
{
	struct nw_work work = { .cpu = -1 };
	u64 worker;

	if ((READ_ONCE(task->flags) & (PF_WQ_WORKER | PF_KTHREAD)) != (PF_WQ_WORKER | PF_KTHREAD))
		return work;
	worker = (u64)kthread_data(task);
	work.worker = (u64)task;
	work.item = nw_field_of(worker, struct worker_start, current_work);
	work.function = nw_field_of(worker, struct worker_start, current_func);
	find_lane(&work, nw_field_of(worker, struct worker_start, current_pwq));
	return work;
}

/* A thread's exit completes its vfork_done, which comes just after the completion for parking. */
bool nw_is_awaited_kthread(const struct task_struct *task, u64 completion)
{
	u64 exited = (u64)READ_ONCE(task->vfork_done);

	return exited == completion || exited == completion + sizeof(struct completion);
}
