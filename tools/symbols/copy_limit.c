// SPDX-License-Identifier: GPL-2.0
/*
 * A process starts out with all of its stack copied, so that a short-lived one is unwound too.
 *
 * A limit that turns out wrong spoils some samples until the next poll lifts it. So it takes
 * ten times that long to earn one, and eight times longer again after each that failed.
 */
#include <sys/param.h>

#include "copy_limit.h"
#include "lib/clock.h"

#define TRIAL_POLLS	10
#define TRIAL_SAMPLES	64U
#define MAX_FAILURES	6U

void copy_limit_learn(struct copy_limit *limit, struct session *session,
		      const struct nmiwatch_sample *sample, const struct stack_copy *copy,
		      enum copy_need need)
{
	unsigned int shift = 3 * limit->failures;

	if (need == NEEDS_ALL || !limit->samples) {
		limit->since_ns = sample->time_ns;
		limit->samples = need != NEEDS_ALL;
		limit->need = need;
		return;
	}
	limit->need = MAX(limit->need, need);
	if (++limit->samples < TRIAL_SAMPLES << shift ||
	    sample->time_ns < limit->since_ns + (TRIAL_POLLS * session_poll_ns(session) << shift))
		return;
	session_limit_copy(session, &(struct nmiwatch_copy_limit) {
		sample->pid, copy->parts->program,
		limit->need == NEEDS_REST ? REST_BYTES / sizeof(uint64_t) : 0
	});
	limit->is_set = true;
	limit->samples = 0;
}

void copy_limit_lift(struct copy_limit *limit, struct session *session,
		     const struct nmiwatch_sample *sample)
{
	/* Only the first time can it be a limit of another process that had this id. */
	if (limit->was_lifted && !limit->is_set)
		return;
	session_limit_copy(session, &(struct nmiwatch_copy_limit) {
		.pid = sample->pid, .words = NMIWATCH_COPY_ALL
	});
	limit->failures = MIN(limit->failures + limit->is_set, MAX_FAILURES);
	limit->is_set = false;
	limit->was_lifted = true;
	limit->samples = 0;
}
