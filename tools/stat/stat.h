/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways that nmiwatch stat counts. Both return the exit status. */
#ifndef STAT_H
#define STAT_H

#include "perf/event.h"

enum stat_format { STAT_TABLE, STAT_CSV, STAT_JSON };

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

int stat_totals(const struct stat_request *request);
int stat_series(const struct stat_request *request);

/* An event's name can have commas, quotes and slashes. */
void stat_put_name(const struct event *event, enum stat_format format);

#endif
