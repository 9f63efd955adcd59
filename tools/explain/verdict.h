/* SPDX-License-Identifier: GPL-2.0 */
/* The answer for each incident of a cluster. */
#ifndef EXPLAIN_VERDICT_H
#define EXPLAIN_VERDICT_H

#include "cluster.h"

enum role { ROLE_UNKNOWN, ROLE_VICTIM, ROLE_CULPRIT };

#define MAX_STEPS 8

/* One step on the way to the culprit. What the log does not show is UNKNOWN or NULL. */
struct step {
	int cpu, pid;
	const struct frame *function;
	const char *waits_for, *evidence;
};

/**
 * struct verdict - the answer for one incident
 * @incident: which
 * @symptom: what its CPU was doing
 * @function: where, or NULL
 * @place: as signature() takes it
 * @role: that CPU's
 * @cause: how the path from it ends
 * @evidence: for the first step of that path, if it has one
 * @culprit: the function that is likely to blame, or NULL
 * @culprit_cpu: the CPU that is
 * @culprit_pid: its task
 * @confidence: in the culprit
 * @culprit_dump: the other dump that shows it, or NULL
 * @lead: a dump that deserves a look, though it proves nothing, or NULL
 * @suspects: the functions that the evidence leaves open
 * @chain: from the incident's CPU to the culprit's
 * @nr_steps: of @chain; zero if there is no @culprit_cpu, but for a hung task
 * @victims: the CPUs that wait at the time
 */
struct verdict {
	const struct incident *incident;
	enum nw_symptom symptom;
	const struct frame *function, *place;
	enum role role;
	enum nw_cause_kind cause;
	enum nw_evidence evidence;
	const struct frame *culprit;
	int culprit_cpu, culprit_pid;
	enum confidence confidence;
	const struct dump *culprit_dump, *lead;
	struct suspects suspects;
	struct step chain[MAX_STEPS];
	size_t nr_steps;
	const struct cpulist *victims;
};

typedef void verdict_fn(void *context, const struct verdict *verdict);

/* Calls @take for each incident of a cluster that is over, oldest first. */
void find_verdicts(struct cluster *cluster, verdict_fn *take, void *context);

#endif
