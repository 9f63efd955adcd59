/* SPDX-License-Identifier: GPL-2.0 */
/* The rules for tasks in a wait graph: whether an owner still holds its lock, and who is guilty. */
#ifndef NW_ANALYSIS_TASK_RULES_H
#define NW_ANALYSIS_TASK_RULES_H

#include "graph.h"

/* What a task has to do with a lock. Its owner may long have left the code that took it. */
enum nw_hold {
	/* Nothing shows that it is to unlock it. */
	NW_HOLD_UNSURE,
	/* It is idle, or has been back in user space. */
	NW_HOLD_LEFT,
	NW_HOLD_EXITED,
	/* From here on it is enough for an edge. */
	NW_HOLD_LIKELY,
	/* Its code, followed from where it is, unlocks that very lock. */
	NW_HOLD_SHOWN,
};

/**
 * struct nw_owner_facts - what one look has shown of a task that may hold a lock
 * @outlook: of its code
 * @words: its registers and its stack
 * @nr_words: how many
 * @at_rest: it is in user space, or where a task has nothing to do
 * @idle: it sleeps interruptibly, or as an idle thread does
 * @in_main_loop: it is a kernel thread, in a loop of its own function that asks whether to stop
 * @idles_at_top: it idles in the function of its thread or work item, which takes no lock itself
 * @awaits_it: it is itself one of the lock's waiters
 * @lock: the lock
 * @of_module: a module's code takes that lock
 */
struct nw_owner_facts {
	const struct nw_outlook *outlook;
	const u64 *words;
	unsigned int nr_words;
	bool at_rest;
	bool idle;
	bool in_main_loop;
	bool idles_at_top;
	bool awaits_it;
	u64 lock;
	bool of_module;
};

/* @function gets the one that is to unlock it, or zero. */
enum nw_hold nw_judge_hold(const struct nw_owner_facts *facts, u64 *function);

/* What all looks have shown, if the latest shows @now. */
static inline enum nw_hold nw_join_holds(enum nw_hold so_far, enum nw_hold now)
{
	return so_far == NW_HOLD_LEFT && now != NW_HOLD_SHOWN ? so_far : now;
}

/* The first @count of @owner's functions are helpers, for which @caller answers. */
void nw_merge_suspects(struct nw_owner *owner, unsigned int count, u64 caller);

enum nw_timeout {
	NW_UNTIMED,
	NW_TIMED,
	/* It has been seen to end, and to begin again. */
	NW_REPEATED,
};

/*
 * For a task at the end of a chain. Its node has the resource that it is blocked on, if any, and
 * the owner of its loop. Sets @live.place_start to the function that would be to blame, and amends
 * @live.owner.
 */
void nw_find_stuck_function(struct nw_node *task, u64 place_start, enum nw_timeout timeout);

/* Once all edges are drawn. */
static inline void nw_find_task_guilt(struct nw_node *task)
{
	task->guilty = task->awaited && !task->edge.to ? task->live.place_start : 0;
}

#endif
