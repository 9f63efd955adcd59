/* SPDX-License-Identifier: GPL-2.0 */
/* Where a CPU was, and what that shows. */
#ifndef EXPLAIN_STACK_H
#define EXPLAIN_STACK_H

#include "analysis/symptom.h"
#include "frame.h"

#define MAX_SUSPECTS 8

/**
 * struct stack - where a CPU was, without the frames of whatever reported it
 * @frames: innermost first; only the first can be a guess, unless the trace has no others
 * @count: of @frames
 * @interrupted: the first frame of what an interrupt or softirq interrupted, or @count
 * @function: where the CPU was, or NULL
 * @place: the innermost frame that can be to blame, or NULL
 * @symptom: what the CPU was doing
 * @by_timer: the watchdog's timer printed it, so this CPU took interrupts
 */
struct stack {
	struct frame *frames;
	size_t count, interrupted;
	const struct frame *function, *place;
	enum nw_symptom symptom;
	bool by_timer;
};

/* The functions of which one holds the lock, if an interrupt waits for the code under it. */
struct suspects {
	const struct frame *frames[MAX_SUSPECTS];
	size_t count;
};

/* Sets the symptom and the place, from the frames. */
void stack_classify(struct stack *stack);

/* Whether @stack has a frame in the subsystem of @place, which may be NULL. */
bool stack_is_related(const struct stack *stack, const struct frame *place);

/* Adds to @suspects, for a stack that waits for a lock. */
void stack_find_suspects(const struct stack *stack, struct suspects *suspects);

#endif
