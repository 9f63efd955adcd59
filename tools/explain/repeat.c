// SPDX-License-Identifier: GPL-2.0
/*
 * Makes one incident of several reports. The kernel reports a soft lockup or an RCU stall again
 * for as long as it lasts, and a log can hold two copies of one report.
 */
#include "repeat.h"

/* A hard lockup is reported once, but its panic says so again. */
#define PANIC_S 10

static bool is_copy(const struct incident *a, const struct incident *b)
{
	return a->at.uptime && b->at.uptime && a->at.time == b->at.time;
}

/* Two looks at one loop can land in different callees. The loop is in what they share. */
static const struct frame *find_shared(const struct stack *a, const struct stack *b)
{
	for (const struct frame *frame = a->place; frame < a->frames + a->interrupted; frame++) {
		for (size_t i = 0; can_be_blamed(frame) && i < b->interrupted; i++) {
			if (same_function(frame, &b->frames[i]))
				return frame;
		}
	}
	return NULL;
}

/* Whether @later goes on with @first, whose place it may then move outwards. */
static bool continues(struct incident *first, const struct incident *later)
{
	struct stack *a = &first->dump->stack;
	const struct stack *b = &later->dump->stack;
	const struct frame *shared;
	int pid = first->dump->pid, later_pid = later->dump->pid;

	if (first->report.present || later->report.present)
		return false;
	if (first->kind == NW_LOG_HARD)
		return (!has_stack(first) || !has_stack(later)) &&
		       within(&first->at, &later->at, PANIC_S);
	if (pid != UNKNOWN && later_pid != UNKNOWN && pid != later_pid)
		return false;
	if (!has_stack(first) || !has_stack(later))
		return true;
	if (a->symptom != b->symptom)
		return false;
	if (!a->place || !b->place)
		return a->place == b->place;
	if (a->symptom != NW_SYMPTOM_SPIN)
		return same_function(a->place, b->place);
	shared = find_shared(a, b);
	if (shared)
		a->place = shared;
	return shared;
}

static void fold(struct incident *first, struct incident *later)
{
	if (!has_stack(first) && has_stack(later))
		first->dump = later->dump;
	if (later->ms > first->ms)
		first->ms = later->ms;
	first->starved |= later->starved;
	first->reports += !is_copy(first, later) && first->kind != NW_LOG_HARD;
	later->reports = 0;
}

void fold_repeats(struct cluster *cluster)
{
	for (size_t i = 1; i < cluster->nr_incidents; i++) {
		struct incident *later = cluster->incidents[i];
		bool nearest = true;

		for (size_t j = i; j--;) {
			struct incident *first = cluster->incidents[j];

			if (first->cpu != later->cpu || first->kind != later->kind ||
			    !first->reports)
				continue;
			if (is_copy(first, later) || (nearest && continues(first, later))) {
				fold(first, later);
				break;
			}
			nearest = false;
		}
	}
}
