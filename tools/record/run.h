/* SPDX-License-Identifier: GPL-2.0 */
/* One run of nmiwatch record. */
#ifndef RECORD_RUN_H
#define RECORD_RUN_H

#include "recorder.h"

/**
 * struct record_request - what to record, and where it goes
 * @what: which CPUs and tasks, how often and for how long
 * @events: sampled in place of the pulse, if there are any
 * @every: seconds after which new files are begun; zero for never
 * @files: ends with NULL
 * @command: ends with NULL, and may be empty
 */
struct record_request {
	struct recorder_options what;
	struct events events;
	long every;
	char **files;
	char **command;
};

/* Returns the exit status. */
int record_run(const struct record_request *request);

#endif
