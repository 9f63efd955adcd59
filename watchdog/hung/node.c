// SPDX-License-Identifier: GPL-2.0
/* What a task's wait and loops say of who would be to blame, should a chain end there. */
#include "node.h"
#include "watchdog/incident/symbol.h"

/* Of a task that runs, before its loop is blamed. */
#define STEADY_LOOKS 3

/* One that mostly waits for others, or may just have got stuck, is not blamed for its loops. */
static bool has_steady_loop(const struct nw_survey *survey, const struct nw_task *task)
{
	const struct nw_sleep *sleep = &task->sleep;
	unsigned int looks = task->loops ? task->loops->looks : 0;

	return looks >= STEADY_LOOKS && task->waits <= looks / 4 && !task->outranked &&
	       (sleep->pass == survey->pass || sleep->wait.timed ||
		sleep->wait.resource == NW_RESOURCE_CPU);
}

static bool is_called_by_caller(const struct nw_task *task, u64 function)
{
	for (unsigned int i = 0; i < task->sleep.wait.caller_at; i++, cond_resched()) {
		if (nw_function_start(nw_frame_function(task->stuck.stack.frames[i])) == function)
			return true;
	}
	return false;
}

/* The loop of a helper that polls in its sleep is its caller's, like any other wait there. */
static void pass_loops_to_caller(struct nw_task *task)
{
	struct nw_owner *owner = &task->stuck.node.live.owner;
	unsigned int count = 0;

	while (count < NW_MAX_SUSPECTS && is_called_by_caller(task, owner->functions[count]))
		count++;
	if (count)
		nw_merge_suspects(owner, count, nw_function_start(task->sleep.wait.caller));
}

/* A wait for I/O has one cause, whoever has begun it. */
static void suspect_far_caller(struct nw_node *node, const struct nw_wait *wait)
{
	struct nw_owner *owner = &node->live.owner;

	if (!wait->far_caller || !node->edge.resource || node->edge.resource == NW_RESOURCE_IO ||
	    owner->evidence || !node->live.place_start)
		return;
	owner->evidence = NW_OWNER_OPEN;
	owner->functions[0] = node->live.place_start;
	owner->functions[1] = wait->far_caller;
}

void nw_describe_task(struct nw_survey *survey, struct nw_task *task)
{
	const struct nw_wait *wait = &task->sleep.wait;
	bool blocked = nw_is_blocked(survey, task);
	struct nw_node *node = &task->stuck.node;
	bool runs = !blocked && !task->naps && (task->loops || task->on_cpu);

	*node = (struct nw_node) {
		.cpu = runs ? task->cpu : -1,
		.task = true,
		.diagnosis = { runs ? NW_SYMPTOM_SPIN : NW_SYMPTOM_SLEEP, wait->place },
		.caller = wait->caller,
		.live.lock = blocked && wait->lock_type ? wait->address : 0,
		.live.owner = task->owner,
		.edge.resource = blocked ? task->sleep.holders.resource : NW_RESOURCE_NONE,
	};
	if (task->wanted != survey->pass || wait->at_rest ||
	    (!blocked && !has_steady_loop(survey, task)))
		return;
	if (task->naps)
		pass_loops_to_caller(task);
	nw_find_stuck_function(node,
			       wait->nameless ? 0 : nw_function_start(wait->caller ?: wait->place),
			       !wait->timed ? NW_UNTIMED : task->repeats ? NW_REPEATED : NW_TIMED);
	suspect_far_caller(node, wait);
	if (!blocked && node->live.place_start)
		node->diagnosis.place = node->live.place_start;
}
