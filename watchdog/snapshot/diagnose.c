// SPDX-License-Identifier: GPL-2.0
/* Finds a CPU's symptom, and the function that it stays in, from a stack or a profile. */
#include <linux/kernel.h>

#include "diagnose.h"
#include "watchdog/incident/symbol.h"

/* A function is where the CPU stays if this share of the samples has it on the stack. */
#define STAYS_PERCENT 95
#define WAITS_PERCENT 75

/* What is over for good within this share of an incident's samples only led up to it. */
#define WAY_IN_PERCENT 25
/* With fewer, a loop's other callees are too easily missed by chance. */
#define WAY_IN_SAMPLES 8

/* Code goes on under its interrupts if it has this many samples, and one among the last quarter. */
#define GOES_ON_PERCENT 10
#define GOES_ON_SAMPLES 3

enum depth { IN_TASK, IN_SOFTIRQ, IN_HARDIRQ };

static unsigned int own_frames(const struct nw_stack *stack)
{
	return nw_interrupted_frame(stack->frames, stack->nr_frames);
}

u64 nw_place_of(const u64 *frames, unsigned int nr_frames)
{
	struct nw_walk walk = { frames, nw_interrupted_frame(frames, nr_frames) };

	while (nw_walk_next(&walk)) {
		if (walk.symbol.role == NW_ROLE_OTHER)
			return walk.symbol.address;
	}
	return nr_frames ? nw_frame_function(frames[0]) : 0;
}

/* Whatever such a function has called is part of the wait, but for a callback that it runs. */
static enum nw_callback awaited_callback(const struct nw_walk *walk,
					 const struct nw_diagnosis *so_far, bool *in_callback)
{
	*in_callback |= nw_is_in_module(&walk->symbol) ||
			walk->symbol.role == NW_ROLE_DISPATCH;
	if (*in_callback || so_far->symptom == NW_SYMPTOM_CONSOLE)
		return NW_CALLBACK_NONE;
	return nw_awaits_callback(walk->symbol.text);
}

struct nw_diagnosis nw_diagnose_stack(const struct nw_stack *stack)
{
	struct nw_walk walk = { stack->frames, own_frames(stack) };
	struct nw_diagnosis found = { NW_SYMPTOM_SPIN };
	bool in_callback = false;
	u64 callee = 0;

	if (!stack->nr_frames)
		return (struct nw_diagnosis) {};
	for (; nw_walk_next(&walk); callee = walk.symbol.address) {
		enum nw_callback callback = awaited_callback(&walk, &found, &in_callback);
		enum nw_role role = walk.symbol.role;

		if (callback) {
			found.place = 0;
			if (found.symptom == NW_SYMPTOM_LOCK)
				continue;
			found.symptom = NW_SYMPTOM_CALLBACK;
			found.callback = callback;
			continue;
		}
		if (role == NW_ROLE_CALL && !found.place && found.symptom != NW_SYMPTOM_LOCK &&
		    nw_runs_callback(walk.symbol.text))
			found.callback = NW_CALLBACK_STOP;
		if (role == NW_ROLE_OTHER && !found.place)
			found.place = walk.symbol.address;
		if (role == NW_ROLE_DISPATCH && !found.handler && found.place)
			found.handler = callee;
		if (found.symptom != NW_SYMPTOM_SPIN)
			continue;
		/* Further out, these are running a function for their caller, not waiting. */
		if (role == NW_ROLE_LOCK && !found.place)
			found.symptom = NW_SYMPTOM_LOCK;
		else if (role == NW_ROLE_CALL && !found.place)
			found.symptom = NW_SYMPTOM_CALL;
		else if (role == NW_ROLE_CONSOLE)
			found.symptom = NW_SYMPTOM_CONSOLE;
	}

	found.place = found.place ?: nw_frame_function(stack->frames[0]);
	if (stack->context != NMIWATCH_CONTEXT_HARDIRQ) {
		found.handler = 0;
	} else if (found.symptom == NW_SYMPTOM_SPIN) {
		found.symptom = NW_SYMPTOM_HANDLER;
		found.handler = found.handler ?: found.place;
	}
	return found;
}

static bool stack_has(const struct nw_stack *stack, const struct nw_symbol *function)
{
	for (unsigned int i = 0, end = own_frames(stack); i < end; i++) {
		if (nw_symbol_has(function, nw_frame_function(stack->frames[i])))
			return true;
	}
	return false;
}

/* From such code, or a nameless trampoline, frame pointers skip the function that was running. */
static noinline_for_stack bool skips_to(const struct nw_stack *stack, u64 caller)
{
	struct nw_walk walk = { stack->frames, own_frames(stack) };

	while (nw_walk_next(&walk) && walk.frame != caller) {
		if (walk.symbol.size && !nw_is_frameless(walk.symbol.text))
			return false;
	}
	return walk.frame == caller;
}

/* How many of @entry's samples bear on where the CPU is stuck. */
static u32 votes_of(const struct nw_profile *profile, const struct nw_profile_entry *entry)
{
	bool way_in = (u64)entry->latest * 100 <= (u64)profile->samples * WAY_IN_PERCENT;

	return way_in && profile->samples >= WAY_IN_SAMPLES ? 0 : entry->count;
}

/* Whether the CPU stays in the function that @walk has reached. */
static bool stays_in(const struct nw_profile *profile, const struct nw_walk *walk, u8 context)
{
	u64 all = 0, under = 0;

	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		const struct nw_stack *stack = &profile->stacks[i].stack;
		u32 votes = votes_of(profile, &profile->stacks[i]);

		/* Interrupts that a hog takes are no part of its loop. */
		if (stack->context != context)
			continue;
		all += votes;
		if (stack_has(stack, &walk->symbol) ||
		    (walk->next < walk->end && skips_to(stack, walk->frames[walk->next])))
			under += votes;
	}
	return under * 100 >= all * STAYS_PERCENT;
}

/* Of a loop over several functions, the one that has the loop. */
static u64 common_place(const struct nw_profile *profile, const struct nw_stack *stack)
{
	struct nw_walk walk = { stack->frames, own_frames(stack) };

	while (nw_walk_next(&walk) && !nw_is_syscall_entry(walk.symbol.text)) {
		if (walk.symbol.role == NW_ROLE_OTHER && stays_in(profile, &walk, stack->context))
			return walk.symbol.address;
	}
	return 0;
}

/* On its way in and out, an interrupt shows only in the frames. */
static enum depth depth_of(const struct nw_stack *stack)
{
	if (stack->context == NMIWATCH_CONTEXT_HARDIRQ)
		return IN_HARDIRQ;
	if (stack->context == NMIWATCH_CONTEXT_SOFTIRQ || own_frames(stack) < stack->nr_frames)
		return IN_SOFTIRQ;
	return IN_TASK;
}

/* Then its interrupts return, and are not what keeps it, however much of its time they take. */
static bool goes_on_at(const struct nw_profile *profile, enum depth depth)
{
	u64 all = 0, votes = 0, latest = 0;

	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		const struct nw_profile_entry *entry = &profile->stacks[i];

		all += votes_of(profile, entry);
		if (depth_of(&entry->stack) != depth)
			continue;
		votes += votes_of(profile, entry);
		latest = max_t(u64, latest, entry->latest);
	}
	return votes >= GOES_ON_SAMPLES && votes * 100 >= all * GOES_ON_PERCENT &&
	       latest >= profile->samples - profile->samples / 4;
}

struct nw_diagnosis nw_diagnose(const struct nw_profile *profile)
{
	struct nw_diagnosis first[NW_SYMPTOMS] = {};
	const struct nw_stack *stacks[NW_SYMPTOMS] = {};
	enum nw_symptom most = NW_SYMPTOM_SILENT;
	u64 counts[NW_SYMPTOMS] = {}, all = 0;
	enum depth depth = IN_TASK;

	while (depth < IN_HARDIRQ && !goes_on_at(profile, depth))
		depth++;
	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		u32 votes = votes_of(profile, &profile->stacks[i]);
		struct nw_diagnosis one;

		if (!votes || depth_of(&profile->stacks[i].stack) > depth)
			continue;
		one = nw_diagnose_stack(&profile->stacks[i].stack);
		if (!stacks[one.symptom]) {
			stacks[one.symptom] = &profile->stacks[i].stack;
			first[one.symptom] = one;
		}
		counts[one.symptom] += votes;
		all += votes;
		if (counts[one.symptom] > counts[most])
			most = one.symptom;
	}
	/* A wait for a callback takes and drops a lock at each try, and so do the other waiters. */
	if (most == NW_SYMPTOM_LOCK && counts[NW_SYMPTOM_CALLBACK] * 10 >= all)
		most = NW_SYMPTOM_CALLBACK;
	if (most == NW_SYMPTOM_CALLBACK)
		counts[most] += counts[NW_SYMPTOM_LOCK];
	/* A loop that only waits now and then is itself the problem. */
	if (nw_waits_for_cpu(most) && counts[most] * 100 < all * WAITS_PERCENT) {
		first[most].symptom = first[most].handler ? NW_SYMPTOM_HANDLER : NW_SYMPTOM_SPIN;
		first[most].callback = NW_CALLBACK_NONE;
	}
	if (!nw_is_at_fault(first[most].symptom))
		return first[most];

	/* A share of the samples proves nothing, so it counts only if the code is silent. */
	first[most].place = profile->owner.functions[0] ?: common_place(profile, stacks[most]) ?:
			    first[most].place;
	if (profile->owner.takes_lock)
		first[most].symptom = NW_SYMPTOM_LOCK;
	return first[most];
}

struct nw_stack nw_typical_stack(const struct nw_profile *profile,
				 const struct nw_diagnosis *diagnosis)
{
	struct nw_symbol place;

	nw_lookup(&place, diagnosis->place);
	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		if (stack_has(&profile->stacks[i].stack, &place))
			return profile->stacks[i].stack;
	}
	return profile->stacks[0].stack;
}

/* Dispatchers nest, so it is what the innermost one called. Zero on the way in and out. */
static noinline_for_stack u64 handler_of(const struct nw_stack *stack)
{
	struct nw_walk walk = { stack->frames, own_frames(stack) };
	u64 callee = 0;

	while (nw_walk_next(&walk)) {
		if (walk.symbol.role == NW_ROLE_DISPATCH)
			return callee;
		callee = walk.symbol.role == NW_ROLE_OTHER ? walk.symbol.start : 0;
	}
	return 0;
}

/* The handler with the most samples. */
struct nw_diagnosis nw_diagnose_storm(const struct nw_profile *profile)
{
	struct nw_diagnosis found = { NW_SYMPTOM_STORM };
	const unsigned int nr_stacks = profile->nr_stacks;
	u64 handlers[NW_PROFILE_STACKS], most = 0;

	for (unsigned int i = 0; i < nr_stacks; i++) {
		u64 count = 0;

		handlers[i] = handler_of(&profile->stacks[i].stack);
		for (unsigned int j = 0; j <= i && handlers[i]; j++)
			count += handlers[j] == handlers[i] ? profile->stacks[j].count : 0;
		if (count > most) {
			most = count;
			found.handler = handlers[i];
		}
	}
	found.place = found.handler;
	return found;
}
