/* SPDX-License-Identifier: GPL-2.0 */
/* The sample that perf writes when a counter overflows, turned into one of ours. */
#ifndef OVERFLOW_H
#define OVERFLOW_H

#include "event.h"

/* As read() gives it, and as each sample has it. */
struct reading {
	uint64_t count, enabled_ns, running_ns, lost;
};

/* Makes @attr ask for all that is needed here. */
void overflow_ask(struct perf_event_attr *attr);

/* @record is a whole PERF_RECORD_SAMPLE. The result has no weight and no name. Free it. */
struct nmiwatch_sample *overflow_parse(const uint64_t *record, struct reading *reading);

#endif
