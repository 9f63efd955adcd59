// SPDX-License-Identifier: GPL-2.0
/* What a task waits for, and what its culprit does, in words. */
#include "task_words.h"

/* What follows "waiting for", and what the one does that is waited for. */
static const struct {
	const char *awaited;
	const char *holds;
} resources[NW_RESOURCES] = {
	[NW_RESOURCE_LOCK] = { "a lock", "holds the lock" },
	[NW_RESOURCE_CALL] = { "a call to be answered", "does not answer a call" },
	[NW_RESOURCE_CALLBACK] = { "a callback to end", "runs the callback" },
	[NW_RESOURCE_WRITE] = { "another CPU to write", "is yet to write a word" },
	[NW_RESOURCE_STOP] = { "stop_machine()", "holds up stop_machine()" },
	[NW_RESOURCE_MUTEX] = { "a mutex", "holds the mutex" },
	[NW_RESOURCE_RWSEM] = { "an rwsem", "holds the rwsem" },
	[NW_RESOURCE_RT_MUTEX] = { "an rt_mutex", "holds the rt_mutex" },
	[NW_RESOURCE_SPINLOCK] = { "a sleeping spinlock", "holds the spinlock" },
	[NW_RESOURCE_SEMAPHORE] = { "a semaphore", "holds the semaphore" },
	[NW_RESOURCE_WORK] = { "a work item", "does not finish its work item" },
	[NW_RESOURCE_WORKQUEUE] = { "a workqueue", "does not finish a work item of the queue" },
	[NW_RESOURCE_RCU] = { "an RCU grace period", "holds up the grace period" },
	[NW_RESOURCE_KTHREAD] = { "a kernel thread", "does not stop" },
	[NW_RESOURCE_CPU] = { "a CPU", "keeps the CPU" },
	[NW_RESOURCE_COMPLETION] = { "a completion" },
	[NW_RESOURCE_IO] = { "I/O" },
	[NW_RESOURCE_FREEZE] = { "a frozen filesystem" },
	[NW_RESOURCE_TIME] = { "a timeout" },
	[NW_RESOURCE_EVENT] = { "an event" },
};

static const char *awaited(unsigned int resource)
{
	return resources[resource % NW_RESOURCES].awaited ?: "nothing";
}

void nw_add_task(struct nw_text *text, u32 tid, const char *comm)
{
	nw_add(text, "pid %u (", tid);
	nw_add_comm(text, comm);
	nw_add(text, ")");
}

void nw_add_activity(struct nw_text *text, const struct nw_node *task)
{
	if (task->edge.resource)
		nw_add(text, "waiting for %s", awaited(task->edge.resource));
	else if (task->diagnosis.symptom == NW_SYMPTOM_SPIN)
		nw_add(text, "running");
	else
		nw_add(text, "polling in its sleep");
	if (!task->diagnosis.place)
		return;
	nw_add(text, ", in ");
	nw_add_function(text, task->diagnosis.place);
}

static void add_hold_up(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);
	const char *holds = NULL;

	if (last > finding->chain && !finding->cut)
		holds = resources[last[-1].resource % NW_RESOURCES].holds;
	nw_add(text, "which %s", holds ?: "holds up other tasks");
	if (finding->kind == NW_CAUSE_OOPS)
		nw_add(text, " and has oopsed");
	else if (!last->is_task)
		nw_add(text, " and %s", last->masked ? "keeps interrupts off" : "does not schedule");
	else if (last->resource)
		nw_add(text, " and waits for %s", awaited(last->resource));
	else
		nw_add(text, " and %s", last->symptom == NW_SYMPTOM_SPIN ? "spins" : "polls");
}

void nw_add_task_guilt(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);

	if (finding->kind == NW_CAUSE_SELF_DEADLOCK)
		nw_add(text, "in a self-deadlock: it waits for %s, and itself %s",
		       awaited(last->resource),
		       resources[last->resource % NW_RESOURCES].holds ?: "is in the way");
	else
		add_hold_up(text, finding);
}

void nw_add_ownerless_end(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);

	nw_add(text, "pid %u waits for %s, which has no owner, and holds up others meanwhile",
	       last->tid, awaited(last->resource));
	if (!finding->culprit)
		nw_add(text, "; the other function has led to that wait, and may be at fault instead");
}

/* A lock has only its owner's address, and the next task to begin is likely to get that memory. */
static void add_leak(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);

	if (last->tid)
		nw_add_task(text, last->tid, last->comm);
	if (!last->tid)
		nw_add(text, "its owner has exited");
	else if (finding->doubt == NW_DOUBT_MAY_HAVE_LEFT)
		nw_add(text, " is the owner on record, but nothing shows that its code is to unlock it, so the lock may have been left locked");
	else
		nw_add(text, " is the owner on record, and %s: the lock was left locked, either by it or by a task that exited before it began",
		       finding->doubt == NW_DOUBT_EXITED ? "has exited" : "is idle or in user space");
	if (finding->length > 2 && !finding->cut)
		nw_add(text, "; that is the lock which pid %u waits for", last[-1].tid);
}

void nw_add_task_doubt(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);
	const char *what = awaited(last->resource);

	if (nw_is_leak(finding->doubt)) {
		add_leak(text, finding);
		return;
	}
	if (finding->length > 1) {
		nw_add(text, "it waits for ");
		nw_add_task(text, last->tid, last->comm);
	}
	nw_add(text, "%s", finding->length > 1 ? ", which " : "it ");
	switch (finding->doubt) {
	case NW_DOUBT_NO_HOLDER:
		nw_add(text, "waits for %s, and nothing shows who is in the way", what);
		break;
	case NW_DOUBT_HOLDERS:
		nw_add(text, "waits for %s, and several with different causes are in the way",
		       what);
		break;
	case NW_DOUBT_HANDED_ON:
		nw_add(text, "waits for %s, which is busy and changes hands", what);
		break;
	case NW_DOUBT_OWNERLESS:
		nw_add(text, "waits for %s, which has no owner, and is not known to hold up others",
		       what);
		break;
	case NW_DOUBT_NAMELESS:
		nw_add(text, "waits for %s, in a function that has left no frame", what);
		break;
	case NW_DOUBT_FROZEN:
		nw_add(text, "waits for the filesystem on ");
		nw_add_escaped(text, finding->filesystem, sizeof(finding->filesystem), "");
		nw_add(text, ", which is frozen");
		break;
	case NW_DOUBT_AT_REST:
		nw_add(text, "is idle or in user space");
		break;
	default:
		nw_add(text, "keeps running, in no loop that could be seen");
	}
}

const char *nw_task_settlement(const struct nw_finding *finding)
{
	switch (finding->doubt) {
	case NW_DOUBT_LEFT ... NW_DOUBT_MAY_HAVE_LEFT:
		return "read the error paths that take the lock, or use CONFIG_PROVE_LOCKING";
	case NW_DOUBT_NO_HOLDER:
		return "see what the other tasks do with SysRq-T, or use CONFIG_PROVE_LOCKING";
	case NW_DOUBT_HOLDERS:
		return "fix each of those that it waits for";
	case NW_DOUBT_HANDED_ON:
		return "ask again, in case its latest holder keeps it";
	case NW_DOUBT_FROZEN:
		return "undo what froze it, such as a backup, fsfreeze or dmsetup suspend";
	case NW_DOUBT_AT_REST:
	case NW_DOUBT_BUSY:
		return "see what that task does with nmiwatch record, and at which priority";
	default:
		if (nw_last_hop(finding)->resource == NW_RESOURCE_TIME)
			return "it wakes by itself; see later whether it sleeps there again";
		return nw_last_hop(finding)->resource == NW_RESOURCE_IO ?
		       "check the device, and the log for its errors" :
		       "find the code or the device that is to wake it";
	}
}
