/* SPDX-License-Identifier: GPL-2.0 */
/* The stuck CPUs as a wait graph, with what a report adds. Also compiled on the host. */
#ifndef NW_STUCK_H
#define NW_STUCK_H

#include "analysis/live_rules.h"
#include "complaint.h"
#include "watchdog/incident/incident.h"

/**
 * struct nw_stuck - a CPU that is not scheduling, or a task that may hold a lock
 * @node: what the analysis knows of it; comes first, for nw_stuck_of()
 * @tid: its task
 * @comm: that task's name
 * @kind: of the incident; nothing for a task
 * @loop: of a hog that does schedule
 * @start_ns: when that began
 * @unscheduled_ns: how long the CPU has had no context switch
 * @stack: a typical one
 * @outlook: what the node points to
 * @callbacks: the function of each kind that it runs, if that is on its stack
 */
struct nw_stuck {
	struct nw_node node;
	u32 tid;
	char comm[NW_COMM_LEN];
	enum nw_kind kind;
	enum nw_loop_kind loop;
	u64 start_ns;
	u64 unscheduled_ns;
	struct nw_stack stack;
	struct nw_outlook outlook;
	u64 callbacks[NW_CALLBACKS];
};

/**
 * struct nw_analysis - every CPU that matters at one moment, and why the reported one is stuck
 * @now: that moment
 * @late: the incident was over by then, so no other CPU was looked at
 * @early: a brief silence counts too
 * @graph: by rising CPU number, and with the latest oops alone
 * @subject: the reported CPU
 * @cause: of @subject
 * @complaint: the kernel's, if it may bear on a lock that no CPU holds
 * @exited: the task that it names is gone
 */
struct nw_analysis {
	u64 now;
	bool late;
	bool early;
	struct nw_graph graph;
	struct nw_node *subject;
	struct nw_cause cause;
	struct nw_complaint complaint;
	bool exited;
};

static inline const struct nw_stuck *nw_stuck_of(const struct nw_node *node)
{
	return (const struct nw_stuck *)node;
}

/* Context: Any, for all of these. */

/* The innermost function under its interrupt that is in the handler's module, or zero. */
u64 nw_interrupted_peer(const struct nw_stuck *stuck);

/* Call this when its stack and its diagnosis are final. */
void nw_add_stuck(struct nw_graph *graph, struct nw_stuck *stuck);

/* Draws the edges of a graph that has all its nodes, and finds the cause. */
void nw_analyse(struct nw_analysis *analysis, const struct nw_live_ops *ops);

#endif
