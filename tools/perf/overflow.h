/* SPDX-License-Identifier: GPL-2.0 */
/* The sample that perf writes when a counter overflows, turned into one of ours. */
#ifndef PERF_OVERFLOW_H
#define PERF_OVERFLOW_H

#include "event.h"

/* As read() gives it, and as each sample has it. */
struct event_count {
	uint64_t count, enabled_ns, running_ns, lost;
};

/* Makes @attr ask for all that is needed here. */
void overflow_set_attr(struct perf_event_attr *attr);

/* @record is a whole PERF_RECORD_SAMPLE. The result has no weight and no name. Free it. */
struct nmiwatch_sample *overflow_parse(const uint64_t *record, struct event_count *reading);

#endif
