// SPDX-License-Identifier: GPL-2.0
/* The evidence for a verdict, step by step, so that a reader can check each in the code. */
#include "evidence.h"
#include "task_words.h"
#include "watchdog/snapshot/wording.h"

/* Of a longer chain, the first two steps and the last are told. */
#define MAX_STEPS 3

#define NO_NMI \
	"check the host of a virtual machine; on arm64, boot with irqchip.gicv3_pseudo_nmi=1"

static const struct {
	const char *name;
	const char *wait;
	const char *awaited;
} resources[] = {
	[NW_RESOURCE_LOCK] = { "lock", "waits for lock", "who holds the lock" },
	[NW_RESOURCE_CALL] = { "call", "waits for a call", "which CPU does not answer the call" },
	[NW_RESOURCE_CALLBACK] = { "callback", "waits for a callback", "who runs the callback" },
	[NW_RESOURCE_WRITE] = { "write", "polls", "who is to write the word" },
	[NW_RESOURCE_STOP] = { "stop", "waits in stop_machine()", "which CPU holds up the stop" },
	[NW_RESOURCE_MUTEX] = { "mutex", "waits for mutex" },
	[NW_RESOURCE_RWSEM] = { "rwsem", "waits for rwsem" },
	[NW_RESOURCE_RT_MUTEX] = { "rt_mutex", "waits for rt_mutex" },
	[NW_RESOURCE_SPINLOCK] = { "spinlock", "waits for sleeping spinlock" },
	[NW_RESOURCE_SEMAPHORE] = { "semaphore", "waits for semaphore" },
	[NW_RESOURCE_WORK] = { "work", "waits for a work item" },
	[NW_RESOURCE_WORKQUEUE] = { "workqueue", "waits for a workqueue" },
	[NW_RESOURCE_RCU] = { "rcu", "waits for an RCU grace period" },
	[NW_RESOURCE_KTHREAD] = { "kthread", "waits for a kernel thread" },
	[NW_RESOURCE_CPU] = { "cpu", "waits for a CPU" },
	[NW_RESOURCE_COMPLETION] = { "completion" },
	[NW_RESOURCE_IO] = { "io" },
	[NW_RESOURCE_FREEZE] = { "freeze" },
	[NW_RESOURCE_TIME] = { "time" },
	[NW_RESOURCE_EVENT] = { "event" },
};

/* The words follow the CPU or task that is waited for. */
static const struct {
	const char *name;
	const char *words;
} evidences[NW_EVIDENCES] = {
	[NW_EVIDENCE_UNLOCK] = { "unlock", "is on its way to unlock it" },
	[NW_EVIDENCE_WRITE] = { "write", "is on its way to write that word" },
	[NW_EVIDENCE_TAKEN] = { "taken", "has taken it" },
	[NW_EVIDENCE_OBJECT] = { "object", "has that object, and holds a lock at that offset" },
	[NW_EVIDENCE_ADDRESS] = { "address", "has that address in its registers or on its stack" },
	[NW_EVIDENCE_QUEUED] = { "queued", "has that call in its queue" },
	[NW_EVIDENCE_RUNS] = { "runs", "runs that very function" },
	[NW_EVIDENCE_CALLBACK] = { "callback", "alone runs one of that kind" },
	[NW_EVIDENCE_UNSCHEDULED] = { "unscheduled", "has not scheduled its stopper" },
	[NW_EVIDENCE_HANDOVER] = { "handover", "left its loop just as the wait ended" },
	[NW_EVIDENCE_MASKED] = { "masked", "has interrupts off" },
	[NW_EVIDENCE_OWNER] = { "owner", "is its owner" },
	[NW_EVIDENCE_WORKER] = { "worker", "runs that item, or one that comes first" },
	[NW_EVIDENCE_READER] = { "reader", "stays in one read-side section" },
	[NW_EVIDENCE_THREAD] = { "thread", "is that thread" },
	[NW_EVIDENCE_RUNQUEUE] = { "runqueue", "lets nothing else run there" },
};

static const char *const owner_words[] = {
	[NW_OWNER_NONE] = "it is the innermost function that the samples share",
	[NW_OWNER_ONLY] = "no other function on its stack is in a loop",
	[NW_OWNER_INNERMOST] = "no other is in a loop, as far as its deep stack could be followed",
	[NW_OWNER_GOES_ROUND] = "its loop goes round, and what it calls returns",
	[NW_OWNER_COUNTS] = "its loop has counted on throughout, and never begun again",
	[NW_OWNER_UNCHANGED] = "its loop was never begun again, and nothing that ends it changed",
	[NW_OWNER_CALLER_STILL] = "it is in a loop, and the loop of its caller has not counted on",
	[NW_OWNER_CIRCLE] = "its loop follows pointers round a circle",
	[NW_OWNER_ENDLESS] = "its loop has no way out",
	[NW_OWNER_OPEN] = "each of them is in a loop, and nothing shows whether the inner one returns",
};

static const char *const complaint_words[NW_NR_COMPLAINT_KINDS] = {
	[NW_COMPLAINT_SLEPT] = "slept in atomic context",
	[NW_COMPLAINT_EXITED] = "exited in atomic context",
	[NW_COMPLAINT_LEAKED] = "returned in atomic context",
};

const char *nw_resource_name(enum nw_resource resource)
{
	return resource < ARRAY_SIZE(resources) ? resources[resource].name : NULL;
}

const char *nw_evidence_name(enum nw_evidence evidence)
{
	return evidence < NW_EVIDENCES ? evidences[evidence].name : NULL;
}

void nw_add_suspects(struct nw_text *text, const struct nw_finding *finding, const char *separator)
{
	for (unsigned int i = 0; i < NW_MAX_SUSPECTS && finding->suspects[i].function; i++) {
		nw_add(text, "%s", i ? separator : "");
		nw_add_function(text, finding->suspects[i].function);
	}
}

static void add_who(struct nw_text *text, const struct nw_hop *hop)
{
	if (hop->is_task)
		nw_add(text, "pid %u", hop->tid);
	else
		nw_add(text, "cpu %d", hop->cpu);
}

/* @to is NULL if the chain leaves it out. */
static void add_step(struct nw_text *text, const struct nw_hop *hop, const struct nw_hop *to)
{
	add_who(text, hop);
	nw_add(text, " %s", resources[hop->resource].wait);
	if (hop->address && !text->hides_addresses)
		nw_add(text, " %016llx", hop->address);
	nw_add(text, ", and ");
	if (to == hop)
		nw_add(text, "%s", hop->interrupted ? "the code that it interrupted" : "it itself");
	else if (to)
		add_who(text, to);
	else
		nw_add(text, "the next");
	if (hop->resource == NW_RESOURCE_RCU && hop->evidence == NW_EVIDENCE_UNSCHEDULED)
		nw_add(text, " has not scheduled");
	else
		nw_add(text, " %s", evidences[hop->evidence].words);
	if (hop->next_function) {
		nw_add(text, "%s in ", hop->evidence == NW_EVIDENCE_OWNER ? ", and holds it" : "");
		nw_add_function(text, hop->next_function);
	}
	nw_add(text, "; ");
}

static void add_steps(struct nw_text *text, const struct nw_finding *finding)
{
	unsigned int count = finding->length - !nw_last_hop(finding)->evidence;

	for (unsigned int i = 0; i < count && i < NW_MAX_CHAIN; i++) {
		const struct nw_hop *hop = &finding->chain[i], *to = hop + 1;

		if (hop == nw_last_hop(finding))
			to = finding->cut ? NULL : &finding->chain[finding->cycle % NW_MAX_CHAIN];
		else if (finding->cut && to == nw_last_hop(finding))
			to = NULL;
		if (!nw_resource_name(hop->resource) || !nw_evidence_name(hop->evidence))
			return;
		if (i < MAX_STEPS - 1 || i == count - 1)
			add_step(text, hop, to);
		else if (i == MAX_STEPS - 1)
			nw_add(text, "and so on; ");
	}
}

static void add_complaint(struct nw_text *text, const struct nw_finding *finding)
{
	nw_add(text, "the kernel has said that ");
	if (finding->complaint_tid)
		nw_add(text, "pid %u", finding->complaint_tid);
	else
		nw_add(text, "some code");
	nw_add(text, " %s", complaint_words[finding->complaint % NW_NR_COMPLAINT_KINDS]);
	if (finding->exited && finding->complaint != NW_COMPLAINT_EXITED)
		nw_add(text, ", and it has exited");
}

static void add_end(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);
	const struct nw_owner *owner = &finding->owner;

	if (finding->kind == NW_CAUSE_DEADLOCK || finding->kind == NW_CAUSE_SELF_DEADLOCK) {
		nw_add(text, "that closes a cycle");
	} else if (last->is_task && last->resource && !(finding->culprit && owner->evidence)) {
		nw_add_ownerless_end(text, finding);
	} else if (last->is_task && finding->kind != NW_CAUSE_CODE) {
		nw_add(text, "that task %s", finding->kind == NW_CAUSE_OOPS ? "oopsed" : "is on no CPU");
		nw_add(text, "%s", finding->complaint ? ", and " : "");
		if (finding->complaint)
			add_complaint(text, finding);
	} else if (last->symptom == NW_SYMPTOM_STORM || finding->loop == NW_LOOP_SOFTIRQ) {
		nw_add(text, "of all handlers on cpu %d it has the most samples", last->cpu);
	} else {
		nw_add(text, "%s ", last->is_task ? "in" : "on");
		add_who(text, last);
		nw_add(text, ", %s", owner_words[owner->evidence % ARRAY_SIZE(owner_words)]);
		if (owner->evidence)
			nw_add(text, " (%u look%s at its code)", owner->looks,
			       owner->looks > 1 ? "s" : "");
		if (last->from_memory)
			nw_add(text, "; its stack is reconstructed, and would look the same if its host were not running it");
	}
}

static const char *const settlements[NW_DOUBTS] = {
	[NW_DOUBT_OVER] =
		"see which other CPU had a stall at that time, or lower watchdog_thresh_ms",
	[NW_DOUBT_TOO_MANY ... NW_DOUBT_UNTIED] =
		"fix what the other CPUs are stuck in, each of which has an incident",
	[NW_DOUBT_UNWATCHED] = "add every CPU to watchdog_cpumask",
	[NW_DOUBT_NOBODY] = "check whether the host of a virtual machine runs all its CPUs",
	[NW_DOUBT_POLLS] = "look up what the loop reads, and who writes that",
	[NW_DOUBT_STALE] = NO_NMI,
	[NW_DOUBT_CONSOLE] = "find the sender of the most repeated message",
	[NW_DOUBT_STORM] = "compare /proc/interrupts over time",
	[NW_DOUBT_SILENT] = NO_NMI,
};

static const char *const settlements_for_locks[NW_DOUBTS] = {
	[NW_DOUBT_UNTIED] =
		"a later verdict follows if the lock is handed over; CONFIG_DEBUG_SPINLOCK records its owner in a crash dump",
	[NW_DOUBT_NOBODY] =
		"CONFIG_PROVE_LOCKING shows who keeps a lock; or read the error paths that take it",
};

static const char *settlement(const struct nw_finding *finding)
{
	unsigned int doubt = finding->doubt % NW_DOUBTS;

	if (doubt >= NW_DOUBT_LEFT)
		return nw_task_settlement(finding);
	if (nw_last_hop(finding)->resource == NW_RESOURCE_LOCK && settlements_for_locks[doubt])
		return settlements_for_locks[doubt];
	return settlements[doubt] ?: NO_NMI;
}

void nw_add_evidence(struct nw_text *text, const struct nw_finding *finding)
{
	if (finding->confidence) {
		add_steps(text, finding);
		add_end(text, finding);
		return;
	}
	if (finding->suspects[0].function) {
		nw_add(text, "suspects: ");
		nw_add_suspects(text, finding, ", ");
		nw_add(text, "; ");
	}
	nw_add(text, "to settle it: %s", settlement(finding));
}

static void add_nobody(struct nw_text *text, const struct nw_finding *finding, const char *awaited)
{
	if (nw_last_hop(finding)->resource != NW_RESOURCE_LOCK)
		nw_add(text, "nothing shows %s", awaited);
	else
		nw_add(text, "no stuck CPU is on its way to unlock the lock, so it may have been left locked");
}

void nw_add_doubt(struct nw_text *text, const struct nw_finding *finding)
{
	const struct nw_hop *last = nw_last_hop(finding);
	const char *awaited = nw_resource_name(last->resource) ? resources[last->resource].awaited :
								 "what it waits for";

	if (finding->doubt >= NW_DOUBT_LEFT) {
		nw_add_task_doubt(text, finding);
		return;
	}
	if (finding->length > 1)
		nw_add(text, "it waits for cpu %d, and ", last->cpu);
	switch (finding->doubt) {
	case NW_DOUBT_OVER:
		nw_add(text, "the wait ended before the other CPUs could be looked at");
		break;
	case NW_DOUBT_TOO_MANY:
		nw_add(text, "too many locks are waited for to look for this one's holder");
		break;
	case NW_DOUBT_SEVERAL:
		nw_add(text, "several CPUs keep it waiting, for different causes");
		break;
	case NW_DOUBT_UNTIED:
		nw_add(text, "nothing proves %s", awaited);
		break;
	case NW_DOUBT_UNWATCHED:
		nw_add(text, "nothing shows %s, and not every CPU is watched", awaited);
		break;
	case NW_DOUBT_NOBODY:
		add_nobody(text, finding, awaited);
		break;
	case NW_DOUBT_POLLS:
		nw_add(text, "cpu %d polls memory, which another stuck CPU may be due to write",
		       last->cpu);
		break;
	case NW_DOUBT_STALE:
		nw_add(text, "the stack in the memory of cpu %d does not show what keeps it",
		       last->cpu);
		break;
	case NW_DOUBT_CONSOLE:
		nw_add(text, "cpu %d is printing other code's messages; look for what floods the log",
		       last->cpu);
		break;
	case NW_DOUBT_STORM:
		nw_add(text, "no sample is in a handler");
		break;
	default:
		nw_add(text, "cpu %d gives no stack", last->cpu);
	}
	if (finding->complaint) {
		nw_add(text, "; ");
		add_complaint(text, finding);
	}
}
