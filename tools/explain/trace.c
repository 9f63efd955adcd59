// SPDX-License-Identifier: GPL-2.0
/*
 * A trace may begin at the stuck code or deep in the handler that reports it, and may
 * be strewn with stale addresses. This finds the stack in it, and what that is doing.
 */
#include <stdlib.h>

#include "dump.h"
#include "lib/util.h"
#include "traits.h"

#define T_MARK	(T_IRQ_MARK | T_NMI_MARK)
#define T_ENTRY	(T_IRQ_ENTRY | T_NMI_ENTRY)

/* The first frame from @from on with one of @traits, or the count. */
static size_t find(const struct dump *dump, size_t from, unsigned int traits, bool guesses)
{
	for (; from < dump->count; from++) {
		const struct frame *frame = &dump->frames[from];

		if ((frame->traits & traits) && (guesses || !frame->guess))
			break;
	}
	return from;
}

static size_t first_certain(const struct dump *dump)
{
	size_t i = 0;

	while (i < dump->count && (dump->frames[i].guess || (dump->frames[i].traits & T_MARK)))
		i++;
	return i;
}

/* The outermost frame of the innermost interrupt or NMI, by the best sign there is. */
static size_t find_entry(const struct dump *dump)
{
	size_t entry = find(dump, 0, T_NMI_ENTRY, true), first = find(dump, 0, T_IRQ_ENTRY, true);

	if (entry == dump->count)
		entry = find(dump, 0, T_NMI_MARK, true);
	/* A trace that starts from saved registers has the whole reporter as guesses. */
	if (entry == dump->count && first > first_certain(dump))
		entry = find(dump, 0, T_IRQ_ENTRY, false);
	if (entry == dump->count)
		entry = first;
	return entry == dump->count ? find(dump, 0, T_IRQ_MARK, true) : entry;
}

/* How many frames belong to the handler that printed the trace. */
static size_t count_reporter(const struct dump *dump)
{
	size_t entry = find_entry(dump), certain = first_certain(dump);
	size_t reporter = find(dump, 0, T_REPORTER | T_TIMER, !dump->has_pc);
	size_t end = entry < dump->count ? entry + 1 : entry;

	if (entry < dump->count && (dump->frames[entry].traits & (T_NMI_ENTRY | T_NMI_MARK)))
		return end;
	if (dump->has_pc)
		return reporter == certain && reporter < entry &&
		       !same_function(&dump->pc, &dump->frames[reporter]) ? end : 0;
	/* An excerpt may have lost the reporter's frames, but for the last. */
	if (reporter < entry || (entry < dump->count && entry <= certain))
		return end;
	return 0;
}

static void push(struct stack *stack, const struct frame *frame)
{
	stack->frames[stack->count++] = *frame;
}

/*
 * Without registers, the CPU was at the first frame after the reporter's. x86 finds that
 * address among the saved registers, and so marks it as a guess; an NMI saves it thrice.
 */
static void push_first(struct stack *stack, const struct dump *dump, size_t from)
{
	size_t i = from;

	while (i < dump->count && (dump->frames[i].traits & T_MARK))
		i++;
	if (i == dump->count || !dump->frames[i].guess || !from)
		return;
	if (i + 1 < dump->count && dump->frames[i + 1].exact)
		return;
	push(stack, &dump->frames[i]);
	stack->frames[0].exact = true;
	stack->frames[0].guess = !(dump->frames[from - 1].traits & T_NMI_ENTRY);
}

/* A function that calls no other has its caller only in the link register. */
static void add_link(struct stack *stack, const struct frame *link)
{
	if (!*link->name || !stack->count || same_function(link, &stack->frames[0]) ||
	    (stack->count > 1 && same_function(link, &stack->frames[1])))
		return;
	for (size_t i = stack->count++; i > 1; i--)
		stack->frames[i] = stack->frames[i - 1];
	stack->frames[1] = *link;
	stack->interrupted += stack->interrupted > 0;
}

static void push_trace(struct stack *stack, const struct dump *dump, size_t from)
{
	/* Without frame pointers, old kernels mark every frame as a guess. */
	bool all_guesses = first_certain(dump) == dump->count, begun = false;

	for (size_t i = from; i < dump->count; i++) {
		const struct frame *frame = &dump->frames[i];
		bool repeat = !begun && stack->count && same_function(frame, &stack->frames[0]);

		if ((frame->guess && (!all_guesses || repeat)) || (frame->traits & T_NMI_MARK))
			continue;
		if (!(frame->traits & T_IRQ_MARK)) {
			if (!repeat)
				push(stack, frame);
			begun |= !frame->exact;
		}
		/* A mark before any frame ends the interrupt that reported, not a stuck one. */
		if (begun && !stack->interrupted &&
		    (frame->traits & (T_IRQ_MARK | T_IRQ_ENTRY | T_SOFTIRQ)))
			stack->interrupted = stack->count;
	}
}

static bool has_trait(const struct stack *stack, unsigned int traits)
{
	for (size_t i = 0; i < stack->interrupted; i++) {
		if (stack->frames[i].traits & traits)
			return true;
	}
	return false;
}

static void classify(struct stack *stack)
{
	unsigned int above = 0;
	size_t i;

	for (i = 0; i < stack->interrupted; i++) {
		const struct frame *frame = &stack->frames[i];

		above |= frame->traits;
		if ((i || !frame->guess) &&
		    !(frame->traits & (T_LOCK | T_CALL | T_CONSOLE | T_HELPER)))
			break;
	}
	if (i < stack->interrupted && can_be_blamed(&stack->frames[i]))
		stack->place = &stack->frames[i];

	if (above & T_LOCK)
		stack->symptom = SYMPTOM_LOCK;
	else if (has_trait(stack, T_CONSOLE))
		stack->symptom = SYMPTOM_CONSOLE;
	else if (above & T_CALL)
		stack->symptom = SYMPTOM_CALL;
	else if (above & T_IDLE)
		stack->symptom = SYMPTOM_IDLE;
	else
		stack->symptom = has_trait(stack, T_DISPATCH) ? SYMPTOM_HANDLER : SYMPTOM_SPIN;

	/* Whoever waits does so for its caller, also where that is the scheduler itself. */
	if (!stack->place && i < stack->interrupted && (above & (T_LOCK | T_CALL)))
		stack->place = &stack->frames[i];
}

bool is_related(const struct stack *stack, const struct frame *place)
{
	for (size_t i = 0; place && i < stack->count; i++) {
		if (can_be_blamed(&stack->frames[i]) && same_subsystem(&stack->frames[i], place))
			return true;
	}
	return false;
}

void dump_read(struct dump *dump)
{
	struct stack *stack = &dump->stack;
	bool unowned = dump->contested && !dump->has_task && !dump->idle;
	bool nameless = dump->has_pc && !*dump->pc.name;
	size_t from = count_reporter(dump);

	free(stack->frames);
	*stack = (struct stack) { .frames = xcalloc(dump->count + 2, sizeof(*stack->frames)) };
	if (unowned || (dump->kind == DUMP_TASK && !from && !dump->has_pc))
		return;
	stack->by_timer = find(dump, 0, T_TIMER, false) < from;

	if (!dump->has_pc && !dump->mixed)
		push_first(stack, dump, from);
	else if (dump->has_pc && !nameless)
		push(stack, &dump->pc);
	if (!dump->mixed) {
		push_trace(stack, dump, from);
		add_link(stack, &dump->link);
	}
	stack->interrupted = stack->interrupted ?: stack->count;

	if (stack->count && !nameless && !dump->user) {
		stack->function = &stack->frames[0];
		stack->frames[0].exact = true;
		classify(stack);
	}
	if (dump->user)
		stack->symptom = SYMPTOM_USER;
	if (dump->idle)
		stack->symptom = SYMPTOM_IDLE;
	/* Without its callers, ordinary code may as well be waiting or printing. */
	if (stack->symptom == SYMPTOM_IDLE || dump->mixed)
		stack->place = NULL;
}
