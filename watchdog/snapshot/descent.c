// SPDX-License-Identifier: GPL-2.0
/*
 * arm64: following another CPU's frame records inward, from a caller to its callee.
 *
 * Nothing points that way, so the stack below a record is searched for one that points back at it.
 * Calls and interrupts that have long returned have left such records too. One counts only if:
 *
 * - its return address follows a call, in the function that has the frame above;
 * - it lies exactly where the prologues of that function and of the callee put it;
 * - the stack protector's canaries of both are whole.
 *
 * Several calls of one function can pass. Then the last is the one whose record another would have
 * overwritten, had that come later. Failing that, the order in the code and the lengths of their
 * chains must not disagree. The last call may have returned too: memory does not tell.
 *
 * The CPU runs on meanwhile, so any word may have changed by the time that it is used.
 */
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "descent.h"
#include "watchdog/incident/symbol.h"

/* How far below its caller's sp a record is looked for: a large frame, and a random offset. */
#define SEARCH_BYTES	(3 * SZ_1K)
#define CHUNK_WORDS	32

/* Of the budget, which counts instructions read. */
#define LOOKUP_COST	100
#define CHUNK_COST	4

#define MAX_TAIL_CALLS	4

/* Of two chains, one that is longer by this many frames is the likelier. */
#define CLEAR_LEAD	2
/* A chain is measured no further than this, once it is past its rival. */
#define LONG_CHAIN	8

/* GCC aligns records as it does sp. That rules out the x29 and x30 in an old pt_regs. */
#define RECORD_ALIGN	(IS_ENABLED(CONFIG_CC_IS_GCC) ? 16 : 8)

bool nw_read_record(struct nw_record *record, unsigned long address)
{
	if (copy_from_kernel_nofault(record, (void *)address, sizeof(*record)))
		return false;
	record->lr = ptrauth_strip_kernel_insn_pac(record->lr);
	return true;
}

static bool look_up(struct nw_descent *descent, struct nw_symbol *symbol, unsigned long address)
{
	descent->code.budget -= LOOKUP_COST;
	if (descent->code.budget < 0)
		return false;
	nw_lookup(symbol, address);
	return symbol->size;
}

noinline_for_stack bool nw_function_is(struct nw_descent *descent, unsigned long address,
				       const char *patterns)
{
	struct nw_symbol symbol;

	return look_up(descent, &symbol, address) && nw_name_is(symbol.text, patterns);
}

noinline_for_stack bool nw_find_function(struct nw_descent *descent, struct nw_prologue *function,
					 unsigned long address)
{
	struct nw_symbol symbol;

	if (!look_up(descent, &symbol, address))
		return false;
	function->start = symbol.start;
	function->size = symbol.size;
	nw_read_prologue(&descent->code, function);
	return true;
}

/* Whether @function can have the record of @frame. */
static bool fits(const struct nw_descent *descent, const struct nw_call_frame *frame,
		 const struct nw_prologue *function)
{
	unsigned long top = frame->record + function->record, canary;
	void *slot = (void *)top - function->canary;

	if (!function->record || top > frame->top || (top < frame->top && !frame->loose))
		return false;
	if (!function->canary)
		return true;
	return !copy_from_kernel_nofault(&canary, slot, sizeof(canary)) &&
	       canary == descent->canary;
}

/*
 * Replaces @function with the first that fits @frame and has @inside in it, unless that is zero,
 * among itself and those that it ends by jumping to. A jump through a register leaves it unknown.
 */
static noinline_for_stack bool follow_tail_calls(struct nw_descent *descent,
						 const struct nw_call_frame *frame,
						 struct nw_prologue *function, unsigned long inside)
{
	unsigned long targets[MAX_TAIL_CALLS], target;
	unsigned int count = 0, next = 0;
	bool anywhere = false;

	while (!fits(descent, frame, function) ||
	       (inside && inside - function->start >= function->size)) {
		for (u32 at = 0; nw_next_tail_call(&descent->code, function, &at, &target);) {
			anywhere |= !target;
			if (target && count < MAX_TAIL_CALLS)
				targets[count++] = target;
		}
		if (next == count || !nw_find_function(descent, function, targets[next++])) {
			*function = (struct nw_prologue) {};
			return anywhere;
		}
	}
	return true;
}

/* Finds the function that made the call of @inner. Returns whether that can have @outer. */
static bool find_caller(struct nw_descent *descent, const struct nw_call_frame *outer,
			struct nw_call_frame *inner)
{
	unsigned long call = inner->lr - 1;

	inner->caller = outer->callee;
	if (inner->caller.size && !follow_tail_calls(descent, outer, &inner->caller, call))
		return false;
	if (inner->caller.size)
		return true;
	/* What is called by name too has rather left this from such a call, with a like frame. */
	return nw_find_function(descent, &inner->caller, call) &&
	       fits(descent, outer, &inner->caller) &&
	       !nw_calls_directly(&descent->code, &outer->caller, inner->caller.start);
}

/* Fills in @inner from the record at @address. Returns whether it is of a call from @outer. */
static bool is_callee(struct nw_descent *descent, const struct nw_call_frame *outer,
		      struct nw_call_frame *inner, unsigned long address)
{
	struct nw_record record;
	unsigned long target;
	enum nw_call call;

	if (!nw_read_record(&record, address) || record.fp != outer->record)
		return false;
	call = nw_call_before(&descent->code, record.lr, &target);
	*inner = (struct nw_call_frame) { .record = address, .lr = record.lr, .top = outer->top };
	if (call < NW_DIRECT_CALL)
		return false;
	if (!outer->is_entry) {
		if (!find_caller(descent, outer, inner))
			return false;
		inner->top = outer->record + inner->caller.record - inner->caller.depth;
	}
	if (address + sizeof(record) > inner->top)
		return false;
	if (call == NW_DIRECT_CALL && !nw_find_function(descent, &inner->callee, target))
		return false;
	if (call == NW_INDIRECT_CALL || !fits(descent, inner, &inner->callee))
		inner->loose = nw_has_variable_frame(&descent->code, &inner->caller);
	return call == NW_INDIRECT_CALL || follow_tail_calls(descent, inner, &inner->callee, 0);
}

/* The highest address from @low and under @high that can have a record with this @fp, or zero. */
static noinline_for_stack unsigned long find_pointer(struct nw_descent *descent, unsigned long fp,
						     unsigned long low, unsigned long high)
{
	unsigned long words[CHUNK_WORDS];

	while (high > low && descent->code.budget >= 0) {
		unsigned int count = min_t(unsigned long, CHUNK_WORDS, (high - low) / sizeof(long));

		high -= count * sizeof(long);
		descent->code.budget -= CHUNK_COST;
		if (!count || copy_from_kernel_nofault(words, (void *)high, count * sizeof(long))) {
			descent->code.budget = -1;
			break;
		}
		while (count--) {
			if (words[count] == fp && !((high + count * sizeof(long)) % RECORD_ALIGN))
				return high + count * sizeof(long);
		}
	}
	return 0;
}

/* Finds the highest callee of @outer that has its record under @below. */
static bool next_callee(struct nw_descent *descent, const struct nw_call_frame *outer,
			struct nw_call_frame *inner, unsigned long below)
{
	unsigned long low = max(descent->low, outer->record - SEARCH_BYTES);

	while ((below = find_pointer(descent, outer->record, low, below))) {
		if (is_callee(descent, outer, inner, below))
			return true;
	}
	return false;
}

static bool covers(const struct nw_prologue *function, unsigned long own, unsigned long other)
{
	unsigned long depth = own + function->record - other;

	return nw_prologue_writes(function, depth) ||
	       nw_prologue_writes(function, depth - sizeof(long));
}

/*
 * Whether the call of @first, or one below it, has stored to where the @other record is, which is
 * therefore the later. If not, @length is how many frames its chain has.
 */
static noinline_for_stack bool came_before(struct nw_descent *descent,
					   const struct nw_call_frame *first, unsigned long other,
					   unsigned int *length)
{
	struct nw_call_frame frame = *first, inner;

	for (*length = 1; *length < LONG_CHAIN || frame.top > other; ++*length) {
		if (!next_callee(descent, &frame, &inner, frame.record))
			return covers(&frame.callee, frame.record, other);
		if (covers(&inner.caller, frame.record, other))
			return true;
		frame = inner;
	}
	return false;
}

enum choice { HIGHER, LOWER, BY_TURNS, NEITHER };

/* Which of two calls from one frame came later. */
static enum choice choose(struct nw_descent *descent, const struct nw_call_frame *higher,
			  const struct nw_call_frame *lower)
{
	bool same_caller = higher->caller.start == lower->caller.start;
	/* A frame of variable size may have had its sp elsewhere, the last time that it ran. */
	bool in_order = same_caller && !higher->loose && !lower->loose;
	unsigned int high_length, low_length;

	if (came_before(descent, lower, higher->record, &low_length))
		return HIGHER;
	if (came_before(descent, higher, lower->record, &high_length))
		return LOWER;
	if (low_length >= high_length + CLEAR_LEAD)
		return in_order && higher->lr > lower->lr ? NEITHER : LOWER;
	if (high_length >= low_length + CLEAR_LEAD)
		return in_order && lower->lr > higher->lr ? NEITHER : HIGHER;
	/* To be the earlier, the higher must also have lasted inside the other's frame. */
	if (in_order && higher->lr > lower->lr)
		return HIGHER;
	if (same_caller && max(high_length, low_length) <= CLEAR_LEAD)
		return BY_TURNS;
	return in_order && higher->lr != lower->lr &&
	       nw_has_loop_over(&descent->code, &higher->caller, higher->lr, lower->lr) ?
	       BY_TURNS : NEITHER;
}

enum nw_step_result nw_step_inward(struct nw_descent *descent, struct nw_call_frame *frame)
{
	enum nw_step_result result = NW_STEPPED;
	struct nw_call_frame last, rival;

	/* Twice: between two calls of a loop, there can be an instant with no whole record. */
	if (!next_callee(descent, frame, &last, frame->record) &&
	    !next_callee(descent, frame, &last, frame->record))
		return NW_INNERMOST;
	for (rival = last; next_callee(descent, frame, &rival, rival.record);) {
		enum choice choice = choose(descent, &last, &rival);

		if (choice == NEITHER)
			return NW_IN_DOUBT;
		if (choice == LOWER) {
			last = rival;
			result = NW_STEPPED;
		}
		/* As the helpers of a loop are: their caller is certain. */
		if (choice == BY_TURNS)
			result = NW_INNERMOST;
	}
	if (result == NW_STEPPED)
		*frame = last;
	else
		frame->callee = last.caller;
	return result;
}
