/* SPDX-License-Identifier: GPL-2.0 */
/* A brief session before the real one, to learn what it will cost and how CPUs will be watched. */
#ifndef LATENCY_TRIAL_H
#define LATENCY_TRIAL_H

#include "lib/cpulist.h"

/**
 * struct trial - what it has found
 * @cost_percent: of a busy CPU's time
 * @needed: the CPUs that were asked for, and the buddies of those that have no counter
 * @unseen: those that were asked for, and get no regular NMIs
 */
struct trial {
	double cost_percent;
	struct cpulist needed, unseen;
};

/* Loads the module if it must. */
void trial_run(struct trial *trial, const struct cpulist *cpus, unsigned int hz);

#endif
