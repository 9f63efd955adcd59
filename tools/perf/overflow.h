/* SPDX-License-Identifier: GPL-2.0 */
/* The sample that perf writes when a counter overflows, turned into one of ours. */
#ifndef PERF_OVERFLOW_H
#define PERF_OVERFLOW_H

#include "event.h"
#include "lib/stack_copy.h"

/* As read() gives it, and as each sample has it. */
struct event_count {
	uint64_t count, enabled_ns, running_ns, lost;
};

/* Makes @attr ask for all that is needed here, and if it @copies for the user's stack too. */
void overflow_set_attr(struct perf_event_attr *attr, bool copies);

/*
 * @record is a whole PERF_RECORD_SAMPLE. The result has no weight and no name. @copy is NULL
 * unless the event copies, and may be set to NULL. Free both.
 */
struct nmiwatch_sample *overflow_parse(const uint64_t *record, struct event_count *reading,
				       struct stack_copy **copy);
void overflow_free_copy(struct stack_copy *copy);

#endif
