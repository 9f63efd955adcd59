/* SPDX-License-Identifier: GPL-2.0 */
/* One run of nmiwatch latency. */
#ifndef LATENCY_RUN_H
#define LATENCY_RUN_H

#include "lib/cpulist.h"

/**
 * struct latency_request - what to look for, and where it goes
 * @min_ns: the shortest section to list
 * @cpus: where
 * @seconds: for how long, or zero
 * @json: print that, and not text
 * @files: ends with NULL
 * @command: ends with NULL, and may be empty
 */
struct latency_request {
	uint64_t min_ns;
	struct cpulist cpus;
	double seconds;
	bool json;
	char **files;
	char **command;
};

/* Returns the exit status. */
int latency_run(const struct latency_request *request);

#endif
