/* SPDX-License-Identifier: GPL-2.0 */
/* nmiwatch record -e: a profile for each of some events, which perf samples. */
#ifndef RECORD_EVENTS_H
#define RECORD_EVENTS_H

#include "recorder.h"

/* @files and @command end with NULL. Returns the exit status. */
int record_events(const struct events *events, const struct recorder_options *what,
		  char *const *files, char **command);

#endif
