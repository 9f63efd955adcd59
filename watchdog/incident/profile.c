// SPDX-License-Identifier: GPL-2.0
/* The stack profile of one incident. */
#include <linux/limits.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "profile.h"
#include "symbol.h"

#define HASH_FACTOR	0x9e3779b97f4a7c15ULL
#define NEAR_BYTES	2048

void nw_stack_of(struct nw_stack *stack, const struct nw_sample *sample)
{
	unsigned int first = nw_frames_in_probe(sample->frames, sample->nr_frames);
	unsigned int count = sample->nr_frames - first;

	stack->nr_frames = min_t(u8, count, NW_STACK_DEPTH);
	stack->context = sample->context;
	stack->cut = count > NW_STACK_DEPTH || sample->flags & NMIWATCH_SAMPLE_TRUNCATED;
	memcpy(stack->frames, sample->frames + first, stack->nr_frames * sizeof(u64));
}

/* The same callers mean the same function, which saves looking it up in an NMI. */
static u64 key_of(const struct nw_stack *stack)
{
	unsigned int end = nw_interrupted_frame(stack->frames, stack->nr_frames);
	u64 key = 0;

	for (unsigned int i = 1; i < end; i++)
		key = (key ^ key >> 29 ^ stack->frames[i]) * HASH_FACTOR;
	return key;
}

/* A callee with no frame, and its caller after the return, have the same link register. */
static bool is_near(const struct nw_profile_entry *entry, u64 pc)
{
	return pc + NEAR_BYTES >= entry->low_pc && pc - NEAR_BYTES <= entry->high_pc;
}

/* A newcomer inherits the last entry's rank, so that a common one soon climbs out of reach. */
static struct nw_profile_entry *entry_for(struct nw_profile *profile, const struct nw_stack *stack)
{
	u64 key = key_of(stack);
	struct nw_profile_entry *entry;

	for (entry = profile->stacks; entry < profile->stacks + profile->nr_stacks; entry++) {
		if (entry->key == key && is_near(entry, nmiwatch_frame_address(stack->frames[0])))
			return entry;
	}
	if (profile->nr_stacks < NW_PROFILE_STACKS) {
		entry->rank = 0;
		profile->nr_stacks++;
	} else {
		entry--;
	}
	entry->key = key;
	entry->count = 0;
	entry->low_pc = U64_MAX;
	entry->high_pc = 0;
	entry->stack = *stack;
	return entry;
}

void nw_profile_add(struct nw_profile *profile, const struct nw_sample *sample)
{
	struct nw_profile_entry *entry;
	struct nw_stack stack;
	u64 pc;

	if (!sample->nr_frames || profile->samples == U32_MAX)
		return;
	nw_stack_of(&stack, sample);
	pc = nmiwatch_frame_address(stack.frames[0]);
	entry = entry_for(profile, &stack);
	entry->low_pc = min(entry->low_pc, pc);
	entry->high_pc = max(entry->high_pc, pc);
	entry->count++;
	entry->rank++;
	entry->latest = ++profile->samples;
	for (; entry > profile->stacks && entry->rank > entry[-1].rank; entry--)
		swap(entry[0], entry[-1]);
}

void nw_profile_callers(const struct nw_profile *profile, unsigned long *callers,
			unsigned int count)
{
	struct nw_walk walk = {};
	unsigned int done = 0;

	if (profile && profile->nr_stacks) {
		walk.frames = profile->stacks[0].stack.frames;
		walk.end = profile->stacks[0].stack.nr_frames;
	}
	while (done < count && nw_walk_next(&walk))
		callers[done++] = nmiwatch_frame_address(walk.frame);
	while (done < count)
		callers[done++] = 0;
}
