// SPDX-License-Identifier: GPL-2.0
/* Unwinds a sample in both ways, takes what gets further, and learns from the difference. */
#include <stdlib.h>
#include <sys/param.h>

#include "chain.h"
#include "lib/alloc.h"
#include "module/status.h"
#include "unwind.h"
#include "walk.h"

/* Leaves room for a mark at each end of a stack. */
#define MAX_FRAMES (MAX_DEPTH - 2)

/**
 * struct unwinder - a recorder's
 * @session: is told where not to copy
 * @method: as asked for
 * @max_frames: kernel and user frames together
 * @rules: a cache
 * @chained: the latest sample's callers by frame pointers
 * @walked: those by its copy
 * @sps: the stack pointers of those
 */
struct unwinder {
	struct session *session;
	enum unwind_method method;
	size_t max_frames;
	struct rules *rules;
	struct callers chained, walked;
	uint64_t sps[MAX_DEPTH];
};

struct unwinder *unwinder_open(struct session *session, enum unwind_method method)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	long max_stack = method == UNWIND_FP ? 0 : knob_read("max_stack");

	unwinder->session = session;
	unwinder->method = method;
	/* That bounds an NMI's work, not ours. But whoever lowers it wants short stacks. */
	unwinder->max_frames = max_stack < NMIWATCH_DEFAULT_STACK ? max_stack : MAX_FRAMES;
	unwinder->rules = rules_open();
	return unwinder;
}

void unwinder_close(struct unwinder *unwinder)
{
	rules_close(unwinder->rules);
	free(unwinder);
}

/* perf's samples do not keep to max_stack. */
static size_t room_for(const struct unwinder *unwinder, const struct nmiwatch_sample *sample)
{
	return unwinder->max_frames - MIN(unwinder->max_frames, sample->nr_kernel);
}

/* Whether the shorter is how the longer begins. */
static bool agree(const struct callers *a, const struct callers *b)
{
	for (size_t i = 1; i < MIN(a->count, b->count); i++) {
		if (a->list[i].address != b->list[i].address)
			return false;
	}
	return true;
}

/* The two agree, and the chain has no gap. */
static enum copy_need need_of(const struct unwinder *unwinder)
{
	const struct callers *chained = &unwinder->chained, *walked = &unwinder->walked;
	const uint64_t *sps = unwinder->sps;

	if (chained->end == END_TRUNCATED || chained->count < 2)
		return NEEDS_ALL;
	if (chained->count >= walked->count)
		return chained->end == END_MISSING ? NEEDS_REST : NEEDS_NOTHING;
	/* With only two frames the chain may have had no record, and then all is copied anyway. */
	return walked->end == END_FIRST_FRAME && chained->count > 2 &&
	       sps[walked->count - 1] - sps[chained->count - 1] <= REST_BYTES / 2 ?
	       NEEDS_REST : NEEDS_ALL;
}

static const struct callers *with_all(struct unwinder *unwinder, struct process *process,
				      const struct nmiwatch_sample *sample,
				      const struct stack_copy *copy, bool chain_is_whole)
{
	struct callers *chained = &unwinder->chained, *walked = &unwinder->walked;
	bool agreed;

	walked->list[0] = chained->list[0];
	walked->count = 1;
	walk_copy(unwinder->rules, process, copy, walked, room_for(unwinder, sample),
		  unwinder->sps);
	agreed = agree(chained, walked);
	if (unwinder->method == UNWIND_AUTO)
		copy_limit_learn(&process->copy_limit, unwinder->session, sample, copy,
				 agreed && chain_is_whole ? need_of(unwinder) : NEEDS_ALL);
	/* Frame pointers reach past the copy, such as over a large buffer. */
	if (walked->end != END_FIRST_FRAME && agreed && chained->count > walked->count)
		return chained;
	return walked;
}

/* A task's memory is not mapped then, so it has no frame record, and a copy would be no better. */
static bool may_be_in_context_switch(const struct nmiwatch_sample *sample)
{
	return sample->flags & NMIWATCH_SAMPLE_MASKED && sample->nr_kernel && sample->nr_user <= 2;
}

const struct callers *unwind(struct unwinder *unwinder, struct process *process,
			     const struct nmiwatch_sample *sample, const struct stack_copy *copy)
{
	struct callers *callers = &unwinder->chained;
	bool whole = chain_judge(unwinder->rules, process, sample, callers);

	if (unwinder->method == UNWIND_FP) {
		/* Most end so, in a C library without frame pointers. That is not worth a mark. */
		callers->end = callers->end == END_MISSING ? END_UNSURE : callers->end;
		return callers;
	}
	if (!callers->list->mapping)
		return callers;
	if (copy && !(copy->parts->flags & NMIWATCH_STACK_REST))
		return with_all(unwinder, process, sample, copy, whole);

	/* The copy begins at the record of the last frame's callee. */
	if (copy && whole && callers->end == END_MISSING && callers->count > 1) {
		callers->count--;
		walk_copy(unwinder->rules, process, copy, callers,
			  room_for(unwinder, sample), unwinder->sps);
	}
	if (unwinder->method == UNWIND_AUTO && (!whole || callers->end > END_UNSURE) &&
	    !may_be_in_context_switch(sample))
		copy_limit_lift(&process->copy_limit, unwinder->session, sample);
	return callers;
}
