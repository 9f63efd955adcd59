/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the module watches a set of CPUs, and as well as the kernel's detector would. */
#ifndef TAKEOVER_PROOF_H
#define TAKEOVER_PROOF_H

#include "lib/cpulist.h"

enum cover {
	COVER_NONE,		/* a lockup would be missed */
	COVER_BLIND,		/* it would be found, but with no NMI */
	COVER_NEEDS_COUNTER,	/* the same, until a PMU counter is free */
	COVER_FULL,
};

/* The worst cover among @cpus. Unless that is full, @why is set, for the caller to free. */
enum cover cover_of(const struct cpulist *cpus, char **why);

/* Stalls each of @cpus that is online. Returns NULL if all were seen, or else why, to free. */
char *prove(const struct cpulist *cpus);

/* Returns a CPU that is still stalled or pending after a few seconds, or -1. */
int wait_until_settled(void);
int stuck_cpu(void);

/* Reads a mask, which may be empty. */
void mask_parse(struct cpulist *cpus, const char *text);

#endif
