/* SPDX-License-Identifier: GPL-2.0 */
/* Who waits for whom. Plain functions of their inputs, also compiled on the host. */
#ifndef NW_BLAME_H
#define NW_BLAME_H

#include "diagnose.h"

#define NW_MAX_LOCKS	32
#define NW_MAX_CHAIN	8
#define NW_TRACE_WORDS	112

/**
 * struct nw_traces - registers and the top of the stack, where a holder has its lock's address
 * @own: of the code that runs
 * @interrupted: of the code that it interrupted; zeros if none
 */
struct nw_traces {
	unsigned long own[NW_TRACE_WORDS];
	unsigned long interrupted[NW_TRACE_WORDS];
};

/**
 * struct nw_suspect - a CPU that is not scheduling, or a task that oopsed
 * @cpu: which
 * @tid: its task
 * @comm: that task's name
 * @masked: it is in a stall, or silent
 * @from_memory: its stack is nw_find_waiter()'s, so it may have taken the lock that it awaited
 * @interrupted_may_hold: what it interrupted is likely to hold some lock
 * @interrupted_waits: what an interrupt finds under it is itself a wait for a lock
 * @start_ns: when the incident began
 * @stuck_ns: how long it has lasted
 * @unscheduled_ns: how long the CPU has had no context switch
 * @free_ns: the last time that it is known to have held no lock; for an oops, when that was
 * @waiting_ns: when it was first seen to wait for its lock
 * @lock: that lock's address; zero if unknown
 * @diagnosis: what it does
 * @traces: may be NULL, and may change meanwhile
 * @stack: a typical one
 * @group: the lock that it waits for, or NULL; set by nw_blame()
 * @may_hold: a bit for each group of which it is a possible holder; likewise
 * @holds: it is some group's likely holder; likewise
 */
struct nw_suspect {
	unsigned int cpu;
	u32 tid;
	char comm[NW_COMM_LEN];
	bool masked;
	bool from_memory;
	bool interrupted_may_hold;
	bool interrupted_waits;
	u64 start_ns;
	u64 stuck_ns;
	u64 unscheduled_ns;
	u64 free_ns;
	u64 waiting_ns;
	u64 lock;
	struct nw_diagnosis diagnosis;
	const struct nw_traces *traces;
	struct nw_stack stack;

	struct nw_group *group;
	u32 may_hold;
	bool holds;
};

/**
 * struct nw_group - the waiters for one lock
 * @lock: its address; zero if they only share a call site
 * @doubtful: one of them may in truth be the holder
 * @first: the one that has waited longest
 * @holder: the likely holder, which may be the scene's oops; or NULL
 * @nr_possible: failing that, how many CPUs could be it
 */
struct nw_group {
	u64 lock;
	bool doubtful;
	const struct nw_suspect *first;
	const struct nw_suspect *holder;
	unsigned int nr_possible;
};

/**
 * struct nw_scene - every CPU that matters, at one moment
 * @now: that moment
 * @suspects: by rising CPU number
 * @nr_suspects: how many
 * @blind: an online CPU is not watched, so nobody is found guilty by elimination
 * @late: the incident was over by then, so no other CPU was looked at
 * @oops: the latest, or NULL
 * @groups: set by nw_blame(); waiters for further locks have no group
 * @nr_groups: how many
 */
struct nw_scene {
	u64 now;
	struct nw_suspect *suspects;
	unsigned int nr_suspects;
	bool blind;
	bool late;
	const struct nw_suspect *oops;
	struct nw_group groups[NW_MAX_LOCKS];
	unsigned int nr_groups;
};

enum nw_cause_kind {
	/* Nothing shows what the last in the chain waits for, or what it does. */
	NW_CAUSE_UNKNOWN,
	/* The last in the chain waits for nobody. */
	NW_CAUSE_CODE,
	NW_CAUSE_OOPS,
	/* The last in the chain waits, in an interrupt, for a lock that it holds. */
	NW_CAUSE_SELF_DEADLOCK,
	/* The chain closes, at @cycle. */
	NW_CAUSE_DEADLOCK,
};

/**
 * struct nw_cause - why one CPU is stuck
 * @kind: how the chain ends
 * @chain: that CPU, whom it waits for, and so on
 * @length: of @chain
 * @cycle: the index in @chain of the one that the last waits for
 * @culprit: the likely one, or NULL
 * @function: its guilty function, or zero
 * @unproven: some holder in a deadlock is only the last CPU that could be it
 */
struct nw_cause {
	enum nw_cause_kind kind;
	const struct nw_suspect *chain[NW_MAX_CHAIN];
	unsigned int length;
	unsigned int cycle;
	const struct nw_suspect *culprit;
	u64 function;
	bool unproven;
};

/* The innermost function under its interrupt that is in the handler's module, or zero. */
u64 nw_interrupted_peer(const struct nw_suspect *s);

/* Context: Any, for both. The work is at most NW_MAX_LOCKS steps for each suspect. */
void nw_blame(struct nw_scene *scene);
void nw_find_cause(const struct nw_scene *scene, const struct nw_suspect *subject,
		   struct nw_cause *cause);

#endif
