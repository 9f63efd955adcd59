/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The wait graph: who waits for whom, and who is the culprit.
 *
 * The module and "nmiwatch explain" use it in the same three steps:
 *
 *   1. Add a node for each stuck CPU and each task that oopsed, with the facts about it.
 *   2. Draw the edges, by live_rules.h for a running kernel or log_rules.h for a saved log.
 *   3. Walk from the reported node with nw_find_cause().
 *
 * Everything in analysis/ is plain C. It calls neither the kernel nor libc, allocates nothing,
 * does not recurse and keeps no state, so it runs in any context, an NMI included. A graph and
 * its nodes belong to the caller, who keeps others away from them.
 */
#ifndef NW_ANALYSIS_GRAPH_H
#define NW_ANALYSIS_GRAPH_H

#include "symptom.h"

#define NW_MAX_LOCKS	32
#define NW_MAX_CHAIN	8
#define NW_SAVED_WORDS	112

enum nw_resource {
	NW_RESOURCE_NONE,
	NW_RESOURCE_LOCK,
	/* The answer to a cross-CPU call. */
	NW_RESOURCE_CALL,
};

/* Why an edge leads to the node that it does. */
enum nw_evidence {
	NW_EVIDENCE_NONE,
	/* It has the lock's address in its registers or on its stack. */
	NW_EVIDENCE_ADDRESS,
	/* It runs in the lock's subsystem. */
	NW_EVIDENCE_SUBSYSTEM,
	/* An interrupt that waits for the lock has broken into the lock's subsystem there. */
	NW_EVIDENCE_INTERRUPTED,
	/* It oopsed not long before. */
	NW_EVIDENCE_OOPS,
	/* No other node could hold the lock. */
	NW_EVIDENCE_ELIMINATION,
	/* It has interrupts off, and all that have are stuck for one reason. */
	NW_EVIDENCE_MASKED,
	/* A report of nmiwatch's in the log says so. */
	NW_EVIDENCE_REPORT,
};

/**
 * struct nw_edge - what a node waits for
 * @to: who likely keeps it waiting; NULL if nobody does, or nothing shows who
 * @resource: what it wants from @to
 * @evidence: for @to
 * @lock: which lock, also without @to; NULL in a log, which does not tell locks apart
 */
struct nw_edge {
	const struct nw_node *to;
	enum nw_resource resource;
	enum nw_evidence evidence;
	struct nw_lock *lock;
};

/**
 * struct nw_saved_words - registers and the top of the stack, where a holder has its lock's address
 * @own: of the code that runs
 * @interrupted: of the code that it interrupted; zeros if none
 */
struct nw_saved_words {
	unsigned long own[NW_SAVED_WORDS];
	unsigned long interrupted[NW_SAVED_WORDS];
};

/**
 * struct nw_live_facts - what only a running kernel shows of a node
 * @stuck_ns: how long its incident has lasted
 * @free_ns: the last time that it is known to have held no lock; for an oops, when that was
 * @waiting_ns: when it was first seen to wait for its lock
 * @lock: that lock's address; zero if unknown
 * @place_start: the first byte of the function that is its place
 * @words: may be NULL, and may change meanwhile
 * @from_memory: its stack was read by another CPU, so it may have taken the lock that it awaited
 * @interrupted_waits: what an interrupt finds under it is itself a wait for a lock
 */
struct nw_live_facts {
	u64 stuck_ns;
	u64 free_ns;
	u64 waiting_ns;
	u64 lock;
	u64 place_start;
	const struct nw_saved_words *words;
	bool from_memory;
	bool interrupted_waits;
};

enum nw_log_kind {
	NW_LOG_HARD,
	NW_LOG_SOFT,
	NW_LOG_RCU,
	/* One of nmiwatch's stalls or storms, which is too short to be another's cause. */
	NW_LOG_STALL,
	/* No incident, but a stack that was printed along with one. */
	NW_LOG_BACKTRACE,
};

/**
 * struct nw_log_facts - what only a saved log shows of a node
 * @kind: which detector reported it
 * @index: among the incidents
 * @ended_before: the index of the first incident after its end; 0 if the log has no end
 * @stack_index: among the stacks, those of oopses included
 * @repeated: it was reported more than once
 * @ours: nmiwatch reported it
 * @decided: with a verdict, which the rules leave as it is
 * @died_atomic: it oopsed with preemption off, as under a spinlock
 */
struct nw_log_facts {
	enum nw_log_kind kind;
	unsigned int index;
	unsigned int ended_before;
	unsigned int stack_index;
	bool repeated;
	bool ours;
	bool decided;
	bool died_atomic;
};

/**
 * struct nw_node - a CPU that is stuck, or a task that oopsed
 * @cpu: which, or where the task ran; negative if a log does not say
 * @dead: it is such a task
 * @masked: it has interrupts off
 * @interrupted_may_hold: it waits in an interrupt, and what that interrupted likely holds a lock
 * @interrupted_holder: the function that holds the lock if the node waits for itself, or zero
 * @diagnosis: what it does
 * @live: for live_rules.h
 * @log: for log_rules.h
 * @next: in its graph
 * @edge: what it waits for
 * @guilty: the function to blame if a path ends here, or zero
 * @paused: it only seems stuck, since the whole machine was stopped
 * @holds: it is some lock's likely holder
 * @may_hold: a bit for each of the graph's locks of which it is a possible holder
 * @lead: a node that deserves a look though it proves nothing, or NULL
 *
 * The caller writes the fields before @next, and clears the rest, which are the analysis's.
 */
struct nw_node {
	int cpu;
	bool dead;
	bool masked;
	bool interrupted_may_hold;
	u64 interrupted_holder;
	struct nw_diagnosis diagnosis;
	union {
		struct nw_live_facts live;
		struct nw_log_facts log;
	};

	struct nw_node *next;
	struct nw_edge edge;
	u64 guilty;
	bool paused;
	bool holds;
	u32 may_hold;
	const struct nw_node *lead;
};

/**
 * struct nw_lock - a lock that nodes wait for
 * @address: zero if they only share a call site
 * @first: the one that has waited longest
 * @holder: the likely holder, or NULL
 * @nr_possible: failing that, how many CPUs could be it
 * @doubtful: one of the waiters may in truth be the holder
 */
struct nw_lock {
	u64 address;
	const struct nw_node *first;
	struct nw_node *holder;
	unsigned int nr_possible;
	bool doubtful;
};

/* A list of nodes, in the order in which they were added. */
struct nw_nodes {
	struct nw_node *first;
	struct nw_node *last;
	unsigned int count;
};

/* Orders two functions by name, as strcmp() does. */
typedef int nw_compare_fn(u64 a, u64 b);

/**
 * struct nw_graph - all that was stuck at one time
 * @compare_functions: the caller's, who alone knows their names
 * @cpus: the nodes that are not dead
 * @oopses: those that are, oldest first
 * @incomplete: a CPU could not be looked at, so nobody is found guilty by elimination
 * @nr_locks: how many of @locks are valid
 * @locks: those that could be told apart; waiters for further ones have none
 */
struct nw_graph {
	nw_compare_fn *compare_functions;
	struct nw_nodes cpus;
	struct nw_nodes oopses;
	bool incomplete;
	unsigned int nr_locks;
	struct nw_lock locks[NW_MAX_LOCKS];
};

/* How a path ends. */
enum nw_cause_kind {
	/* Nothing shows what the last node waits for, or what it does. */
	NW_CAUSE_UNKNOWN,
	/* The last node waits for nobody. */
	NW_CAUSE_CODE,
	NW_CAUSE_OOPS,
	/* The last node waits, in an interrupt, for a lock that it holds. */
	NW_CAUSE_SELF_DEADLOCK,
	/* The last node waits for an earlier one. */
	NW_CAUSE_DEADLOCK,
	/* The whole machine was stopped. */
	NW_CAUSE_PAUSE,
};

/**
 * struct nw_cause - why one node is stuck
 * @kind: how @chain ends
 * @chain: that node, whom it waits for, and so on
 * @length: of @chain
 * @cycle: in a deadlock, the index in @chain of the node that the last waits for
 * @culprit: the likely one, or NULL
 * @function: its guilty function, or zero
 * @unproven: some holder in a deadlock does not have its lock's address
 */
struct nw_cause {
	enum nw_cause_kind kind;
	const struct nw_node *chain[NW_MAX_CHAIN];
	unsigned int length;
	unsigned int cycle;
	const struct nw_node *culprit;
	u64 function;
	bool unproven;
};

/* The bit of @lock in a node's may_hold. */
static inline u32 nw_lock_bit(const struct nw_graph *graph, const struct nw_lock *lock)
{
	return 1U << (lock - graph->locks);
}

/* Only a CPU with interrupts off leaves a call unanswered. Another caller is no explanation. */
static inline bool nw_may_not_answer(const struct nw_node *node)
{
	return node->masked && node->diagnosis.symptom != NW_SYMPTOM_CALL;
}

static inline const struct nw_node *nw_last_in_chain(const struct nw_cause *cause)
{
	return cause->chain[cause->length - 1];
}

/* Makes @graph empty. */
void nw_graph_init(struct nw_graph *graph, nw_compare_fn *compare_functions);
void nw_graph_add(struct nw_graph *graph, struct nw_node *node);

/* Draws the edge from @node, if there is a node @to. Returns whether there is. */
bool nw_link(struct nw_node *node, const struct nw_node *to, enum nw_resource resource,
	     enum nw_evidence evidence);

/* Follows the edges from @node, through NW_MAX_CHAIN nodes at most. */
void nw_find_cause(const struct nw_graph *graph, const struct nw_node *node,
		   struct nw_cause *cause);

#endif
