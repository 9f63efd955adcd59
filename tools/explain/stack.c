// SPDX-License-Identifier: GPL-2.0
/* What one stack shows, by the names of its functions: the facts that go into the wait graph. */
#include "stack.h"

/* These wait or work on behalf of the frame above them. */
#define FOR_ITS_CALLER (NW_ROLE_LOCK | NW_ROLE_CALL | NW_ROLE_CONSOLE | NW_ROLE_HELPER)

static bool has_role(const struct stack *stack, unsigned int roles)
{
	for (size_t i = 0; i < stack->interrupted; i++) {
		if (stack->frames[i].roles & roles)
			return true;
	}
	return false;
}

/* Whatever runs inside a lock's slow path is the wait, short of an interrupt or a printk(). */
static void mark_wait(struct stack *stack)
{
	for (size_t i = 0; i < stack->interrupted; i++) {
		const struct frame *frame = &stack->frames[i];

		if (frame->guess)
			continue;
		if (frame->roles & (NW_ROLE_DISPATCH | NW_ROLE_CONSOLE))
			return;
		if (nw_is_slow_path(frame->name)) {
			while (i--)
				stack->frames[i].roles |= NW_ROLE_HELPER;
			return;
		}
	}
}

void stack_classify(struct stack *stack)
{
	unsigned int above = 0;
	size_t i;

	mark_wait(stack);
	for (i = 0; i < stack->interrupted; i++) {
		const struct frame *frame = &stack->frames[i];

		above |= frame->roles;
		if ((i || !frame->guess) && !(frame->roles & FOR_ITS_CALLER))
			break;
	}
	if (i < stack->interrupted && can_be_blamed(&stack->frames[i]))
		stack->place = &stack->frames[i];

	if (above & NW_ROLE_LOCK)
		stack->symptom = NW_SYMPTOM_LOCK;
	else if (has_role(stack, NW_ROLE_CONSOLE))
		stack->symptom = NW_SYMPTOM_CONSOLE;
	else if (above & NW_ROLE_CALL)
		stack->symptom = NW_SYMPTOM_CALL;
	else if (above & NW_ROLE_IDLE)
		stack->symptom = NW_SYMPTOM_IDLE;
	else if (has_role(stack, NW_ROLE_DISPATCH))
		stack->symptom = NW_SYMPTOM_HANDLER;
	else
		stack->symptom = NW_SYMPTOM_SPIN;

	/* Whoever waits does so for its caller, also where that is the scheduler itself. */
	if (!stack->place && i < stack->interrupted && (above & (NW_ROLE_LOCK | NW_ROLE_CALL)))
		stack->place = &stack->frames[i];
}

bool stack_is_related(const struct stack *stack, const struct frame *place)
{
	for (size_t i = 0; place && i < stack->count; i++) {
		if (can_be_blamed(&stack->frames[i]) && same_subsystem(&stack->frames[i], place))
			return true;
	}
	return false;
}

/* The function that takes the lock often has a plain name, so its caller counts too. */
static bool shares_lock(const struct stack *stack, const struct frame *frame)
{
	const struct frame *caller = stack->place + 1;

	return same_subsystem(frame, stack->place) ||
	       (caller < stack->frames + stack->interrupted && can_be_blamed(caller) &&
		same_subsystem(frame, caller));
}

void stack_find_suspects(const struct stack *stack, struct suspects *suspects)
{
	for (size_t i = stack->interrupted; stack->place && i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		/* Code that masks interrupts around its lock is interrupted only on letting go. */
		if ((frame->roles & NW_ROLE_UNMASKS) && !suspects->count)
			return;
		/* At its first instruction, a function holds nothing. */
		if (!can_be_blamed(frame) || (frame->size && !frame->offset) ||
		    !shares_lock(stack, frame) || suspects->count == MAX_SUSPECTS)
			continue;
		if (!suspects->count ||
		    !same_function(frame, suspects->frames[suspects->count - 1]))
			suspects->frames[suspects->count++] = frame;
	}
}
