/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the module watches a set of CPUs, and as well as the kernel's detector would. */
#ifndef TAKEOVER_COVERAGE_H
#define TAKEOVER_COVERAGE_H

#include "lib/cpulist.h"

enum coverage {
	COVERAGE_NONE,		/* a lockup would be missed */
	COVERAGE_NO_NMI,	/* it would be found, but with no NMI */
	COVERAGE_NEEDS_COUNTER,	/* the same, until a PMU counter is free */
	COVERAGE_FULL,
};

/* The worst coverage among @cpus. Unless that is full, @why is set, for the caller to free. */
enum coverage worst_coverage(const struct cpulist *cpus, char **why);

/* Stalls each of @cpus that is online. Returns NULL if all were seen, or else why, to free. */
char *selftest_cpus(const struct cpulist *cpus);

/* Returns a CPU that is still stalled or pending after a few seconds, or -1. */
int wait_until_settled(void);
int first_stuck_cpu(void);

/* Reads a mask, which may be empty. */
void cpumask_parse(struct cpulist *cpus, const char *text);

bool has_online_cpu(const char *mask);

#endif
