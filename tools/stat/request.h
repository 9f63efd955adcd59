/* SPDX-License-Identifier: GPL-2.0 */
/* What nmiwatch stat has been asked to do. */
#ifndef STAT_REQUEST_H
#define STAT_REQUEST_H

#include "format.h"
#include "perf/event.h"

/**
 * struct stat_request - what to count
 * @events: at least one
 * @cpus: where
 * @of_command: count for @command and its children alone, wherever they run
 * @interval_ns: between the rows of a series
 * @seconds: when to end; zero for not by itself
 * @command: may be empty
 * @format: of the output
 */
struct stat_request {
	struct events events;
	struct cpulist cpus;
	bool of_command;
	uint64_t interval_ns;
	double seconds;
	char **command;
	enum stat_format format;
};

#endif
