/* SPDX-License-Identifier: GPL-2.0 */
/* One run of nmiwatch top. */
#ifndef TOP_RUN_H
#define TOP_RUN_H

#include "record/recorder.h"

/**
 * struct top_request - what to show
 * @what: is recorded
 * @interval_ms: between updates
 * @updates: how many to print as plain lines; below zero for no limit
 * @irqs_off: begin with only the functions that ran with interrupts off
 */
struct top_request {
	struct recorder_options what;
	long interval_ms;
	long updates;
	bool irqs_off;
};

/* Returns the exit status. */
int top_run(const struct top_request *request);

#endif
