/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The second half of explain. A cluster is the incidents that follow each other closely,
 * and so may have one cause, with the dumps printed among them.
 *
 *   cluster.c  events to incidents and dumps, with kernel_report.c for the kernel's
 *              lines, own_report.c for ours, and dump.c
 *   trace.c    a dump to what its CPU was doing
 *   repeat.c   several reports of one incident to one
 *   verdict.c  a cluster to victims and culprits, with holder.c
 *   sentences.c  a verdict to text, which output.c prints
 */
#ifndef EXPLAIN_CLUSTER_H
#define EXPLAIN_CLUSTER_H

#include "dump.h"
#include "lib/cpulist.h"

#define MAX_INCIDENTS	512
#define MAX_DUMPS	1024
#define MAX_DETAILS	12
#define MAX_SUSPECTS	8

/* The detectors' thresholds differ, so the reports of one cause are up to a minute apart. */
#define CLUSTER_GAP_S	90
/* A backtrace is waited for 10 s, and a slow console adds to that. */
#define BACKTRACE_GAP_S	30
#define LINE_GAP_S	10

enum kind { KIND_HARD, KIND_SOFT, KIND_RCU, KIND_STALL };
enum role { ROLE_UNKNOWN, ROLE_VICTIM, ROLE_CULPRIT };

/* Why a verdict is what it is. */
enum ground {
	/* The log does not show the culprit. */
	GROUND_NONE,
	/* nmiwatch's report names it. */
	GROUND_REPORT,
	/* This CPU runs, and waits for nobody. */
	GROUND_RUNS,
	/* An interrupt waits for a lock that the code it interrupted holds. */
	GROUND_SELF_DEADLOCK,
	/* A task oopsed with the lock held. */
	GROUND_DEAD_HOLDER,
	/* Another CPU runs on with the lock held. */
	GROUND_HOLDER,
	/* Another CPU has interrupts off, and cannot answer. */
	GROUND_NO_ANSWER,
	/* Several CPUs stopped at once in unrelated code. */
	GROUND_PAUSE,
};

/**
 * struct own_report - what nmiwatch's own report says
 * @present: there is one; the rest is empty otherwise
 * @symptom: from the kind line
 * @place: from the kind line
 * @handler: from the kind line
 * @decided: there is a cause line
 * @cause: the function it names, if any
 * @cause_cpu: where that runs
 * @why: the rest of the cause line
 * @flood: the line on the most repeated message
 * @holder: the likely holder's dump
 * @waiters: the CPUs that it lists as waiting
 * @details: its other lines
 * @nr_details: of @details
 */
struct own_report {
	bool present;
	enum symptom symptom;
	struct frame place, handler;
	bool decided;
	struct frame cause;
	int cause_cpu;
	char *why, *flood;
	const struct dump *holder;
	struct cpulist waiters;
	char *details[MAX_DETAILS];
	size_t nr_details;
};

/**
 * struct verdict - the answer for one incident
 * @symptom: what the CPU was doing
 * @function: where, or NULL
 * @place: as signature() takes it
 * @role: the CPU's
 * @ground: for @role and @culprit
 * @culprit: the function that is likely to blame, or NULL
 * @culprit_cpu: the CPU that is
 * @evidence: the other dump that shows it, or NULL
 * @lead: a dump that deserves a look, though it proves nothing, or NULL
 * @suspects: in a self-deadlock, the functions of which one holds the lock
 * @nr_suspects: of @suspects
 * @victims: the CPUs that wait at the time
 */
struct verdict {
	enum symptom symptom;
	const struct frame *function, *place;
	enum role role;
	enum ground ground;
	const struct frame *culprit;
	int culprit_cpu;
	const struct dump *evidence, *lead;
	const struct frame *suspects[MAX_SUSPECTS];
	size_t nr_suspects;
	const struct cpulist *victims;
};

/**
 * struct incident - one CPU's lockup or stall
 * @kind: which detector's
 * @at: of its headline
 * @cpu: which CPU's
 * @ms: the longest that it is said to have lasted
 * @reports: how often it was reported; 0 if it is folded into another
 * @index: among the cluster's incidents
 * @ended_before: the index of the first incident after its end; 0 if the log has no end
 * @starved: RCU's own thread did not get to run
 * @reader: the pid of a preempted task that RCU waits for, or 0
 * @borrowed: @dump is from an earlier incident on this CPU
 * @dump: its CPU's, which may be empty
 * @report: see above
 * @verdict: see above
 */
struct incident {
	enum kind kind;
	struct origin at;
	int cpu;
	long long ms;
	unsigned int reports;
	size_t index, ended_before;
	int reader;
	bool starved, borrowed;
	struct dump *dump;
	struct own_report report;
	struct verdict verdict;
};

typedef void incident_fn(void *context, const struct incident *incident);

/**
 * struct cluster - the one being read
 * @take: gets each incident, with its verdict, once the cluster is over
 * @context: for @take
 * @latest: of the latest sign of an incident
 * @seen_own: this boot has had a report of nmiwatch's
 * @turn: see struct dump
 * @frames: how many have been stored, at most
 * @current: the dump that got the latest line
 * @waiters: the CPUs whose stacks show them waiting
 * @nr_incidents: of @incidents
 * @nr_dumps: of @dumps
 * @incidents: oldest first
 * @dumps: oldest first; the latest oopses of earlier clusters are still here
 */
struct cluster {
	incident_fn *take;
	void *context;
	struct origin latest;
	bool seen_own;
	unsigned long turn;
	size_t frames;
	struct dump *current;
	struct cpulist waiters;
	size_t nr_incidents, nr_dumps;
	struct incident *incidents[MAX_INCIDENTS];
	struct dump *dumps[MAX_DUMPS];
};

/* Whether they are at most @seconds apart, as far as the log tells. */
static inline bool within(const struct origin *a, const struct origin *b, double seconds)
{
	if (a->host && b->host && a->host != b->host)
		return false;
	return a->time < 0 || b->time < 0 || a->uptime != b->uptime ||
	       (a->time - b->time <= seconds && b->time - a->time <= seconds);
}

struct cluster *cluster_new(incident_fn *take, void *context);

/* An event_fn, whose context is the cluster. */
void cluster_add(void *context, const struct event *event);

/* Passes on what is left, and frees @cluster. */
void cluster_finish(struct cluster *cluster);

/* A new incident or dump can end the cluster, and free the others. */
struct incident *cluster_open(struct cluster *cluster, enum kind kind, const struct event *event);
struct dump *cluster_open_dump(struct cluster *cluster, enum dump_kind kind,
			       const struct event *event);

/* The dump that a line from @at belongs to, if any. Each caller id has its own. */
struct dump *cluster_current_dump(struct cluster *cluster, const struct origin *at);
void cluster_turn_to(struct cluster *cluster, struct dump *dump, const struct origin *at);
void cluster_add_to_dump(struct cluster *cluster, const struct event *event);
void cluster_close_dump(struct cluster *cluster, const struct origin *at);

/* Takes one of the kernel's lines. */
void kernel_report_add(struct cluster *cluster, const struct event *event);

/* Takes one of nmiwatch's own lines. */
void own_report_add(struct cluster *cluster, const struct event *event);
void own_report_free(struct own_report *report);

void fold_repeats(struct cluster *cluster);
void judge(struct cluster *cluster);

/* For verdict.c, in this order. Each needs the one before done for every incident. */
void find_suspects(struct verdict *verdict, const struct stack *stack);
void find_holder(const struct cluster *cluster, struct incident *waiter);
void find_callee(const struct cluster *cluster, struct incident *caller);

#endif
