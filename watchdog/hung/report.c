// SPDX-License-Identifier: GPL-2.0
/* One report for one cause: the verdict, the cause's stack, and the victims grouped by theirs. */
#include "report.h"
#include "watchdog/report/cause.h"
#include "watchdog/report/others.h"
#include "watchdog/report/task_words.h"

/* The most for a stack: the cause's, and any other. */
#define CAUSE_BYTES	1600
#define STACK_BYTES	900

/* What a block may take with its line, and what those before the victims must leave. */
#define BLOCK_BYTES	(STACK_BYTES + 600)
#define VICTIMS_BYTES	(2 * BLOCK_BYTES)

#define LISTED_PIDS	3

void nw_say_hang(struct nw_text *text, const struct nw_survey *survey, const struct nw_task *task,
		 const struct nw_finding *finding, u64 thresh_ns)
{
	nw_add(text, "nmiwatch: hung task: ");
	nw_add_task(text, task->stuck.tid, task->stuck.comm);
	nw_end_line(text);
	nw_line(text, "nmiwatch: pid %u asleep for %llu ms without running (threshold %llu ms)",
		task->stuck.tid, nw_ms(nw_asleep_ns(survey, task)), nw_ms(thresh_ns));
	nw_add(text, "nmiwatch: kind: ");
	nw_add_activity(text, &task->stuck.node);
	nw_end_line(text);
	nw_say_cause(text, finding);
}

/* With no @room, it is only the line. */
static void say_block(struct nw_text *text, const char *label, const struct nw_node *node,
		      size_t room)
{
	const struct nw_stuck *stuck = nw_stuck_of(node);

	nw_add(text, "nmiwatch: %s: ", label);
	if (!nw_is_task(node))
		nw_add(text, "cpu %d, ", node->cpu);
	nw_add_task(text, stuck->tid, stuck->comm);
	nw_add(text, ", ");
	if (node->task) {
		nw_add_activity(text, node);
		nw_task_of(node)->mark = true;
	} else {
		nw_add_symptom(text, &node->diagnosis, node->masked);
	}
	nw_end_line(text);
	if (room)
		nw_say_stack(text, &stuck->stack, room);
}

static size_t room_for_another(const struct nw_text *text)
{
	return text->used + BLOCK_BYTES + VICTIMS_BYTES < text->budget ? STACK_BYTES : 0;
}

/* Where it happens to be is shown only if it is not idle, and so may yet hold the lock. */
static void say_leaker(struct nw_text *text, struct nw_survey *survey,
		       const struct nw_finding *finding)
{
	const struct nw_hop *hop = nw_last_hop(finding);
	const struct nw_task *task = xa_load(&survey->by_tid, hop->tid);

	if (!hop->tid)
		return;
	nw_add(text, "nmiwatch: owner: ");
	nw_add_task(text, hop->tid, hop->comm);
	nw_end_line(text);
	if (task && finding->doubt == NW_DOUBT_MAY_HAVE_LEFT && !task->sleep.in_main_loop &&
	    (!task->state || nw_is_uninterruptible(task->state)))
		nw_say_stack(text, &task->stuck.stack, STACK_BYTES);
}

static noinline_for_stack void say_chain(struct nw_text *text, struct nw_survey *survey,
					 const struct nw_task *task,
					 const struct nw_finding *finding)
{
	const struct nw_candidates *candidates;
	const struct nw_node *top;
	struct nw_cause cause;
	unsigned int first;

	nw_find_cause(&survey->analysis.graph, &task->stuck.node, &cause);
	top = cause.culprit ?: nw_last_in_chain(&cause);
	candidates = nw_candidates_of(top);
	if (nw_is_leak(finding->doubt)) {
		say_leaker(text, survey, finding);
		top = NULL;
	} else if (cause.culprit || cause.length > 1) {
		say_block(text, cause.culprit ? "culprit" : "owner", top, CAUSE_BYTES);
	}
	for (unsigned int i = 0; top && !cause.culprit && i < nw_nr_kept(candidates); i++)
		say_block(text, "suspect", candidates->ties[i].node, room_for_another(text));
	/* The first is a victim like any other, unless it is part of a cycle. */
	first = cause.kind != NW_CAUSE_DEADLOCK || cause.cycle;
	for (unsigned int i = cause.length; i-- > first;) {
		if (cause.chain[i] != top)
			say_block(text, "by way of", cause.chain[i], room_for_another(text));
	}
}

static bool is_untold(const struct nw_survey *survey, const struct nw_task *task, u64 cause)
{
	return !task->mark && task->cause == cause && nw_may_be_hung(survey, task);
}

static void say_group(struct nw_text *text, struct nw_survey *survey, struct nw_task *first)
{
	u32 tids[LISTED_PIDS] = { first->stuck.tid };
	unsigned int count = 1;
	struct nw_task *task;

	first->mark = true;
	list_for_each_entry(task, &survey->tasks, list) {
		cond_resched();
		if (!is_untold(survey, task, first->cause) ||
		    task->stack_hash != first->stack_hash ||
		    task->stuck.node.live.lock != first->stuck.node.live.lock)
			continue;
		task->mark = true;
		if (count < LISTED_PIDS)
			tids[count] = task->stuck.tid;
		count++;
	}
	nw_add(text, "nmiwatch: %u task%s ", count, count > 1 ? "s" : "");
	nw_add_activity(text, &first->stuck.node);
	nw_add(text, ": pid%s", count > 1 ? "s" : "");
	for (unsigned int i = 0; i < count && i < LISTED_PIDS; i++)
		nw_add(text, "%s %u", i ? "," : "", tids[i]);
	if (count > LISTED_PIDS)
		nw_add(text, " and %u more", count - LISTED_PIDS);
	if (first->stuck.node.live.lock)
		nw_add_lock(text, first->stuck.node.live.lock);
	nw_end_line(text);
	nw_say_stack(text, &first->stuck.stack, STACK_BYTES);
}

void nw_say_hung_stacks(struct nw_text *text, struct nw_survey *survey, struct nw_task *task,
			const struct nw_finding *finding)
{
	unsigned int left = 0;
	struct nw_task *other;

	list_for_each_entry(other, &survey->tasks, list) {
		other->mark = false;
		cond_resched();
	}
	say_chain(text, survey, task, finding);
	if (!task->mark)
		say_group(text, survey, task);
	list_for_each_entry(other, &survey->tasks, list) {
		cond_resched();
		if (!is_untold(survey, other, task->cause))
			continue;
		if (text->used + BLOCK_BYTES < text->budget)
			say_group(text, survey, other);
		else
			left++;
	}
	if (left)
		nw_line(text, "nmiwatch: %u more tasks wait with other stacks", left);
	if (survey->skipped)
		nw_line(text, "nmiwatch: %u more blocked tasks were not looked at",
			survey->skipped);
}
