/* SPDX-License-Identifier: GPL-2.0 */
/* The stack profile of one incident, in fixed memory. Also compiled on the host. */
#ifndef NW_PROFILE_H
#define NW_PROFILE_H

#include "analysis/owner.h"
#include "sample.h"

#define NW_STACK_DEPTH	32
#define NW_PROFILE_STACKS	12

/* The inner end of a sample's stack. */
struct nw_stack {
	u8 nr_frames;
	u8 context;
	bool cut;	/* there were more frames */
	u64 frames[NW_STACK_DEPTH];
};

/* The samples that have the same callers. */
struct nw_profile_entry {
	u64 key;		/* a hash of those callers, up to where an interrupt began */
	u32 count;
	u32 rank;		/* @count, plus the rank of the entry that this one displaced */
	u64 low_pc, high_pc;	/* the range of their instructions */
	u32 latest;		/* the profile's count of samples when it got the last of these */
	struct nw_stack stack;	/* the first of them */
};

struct nw_profile {
	u32 samples;		/* all that were added, also those whose entry was displaced */
	u32 nr_stacks;
	struct nw_owner owner;	/* of the loop, by the looks at its code since the first sample */
	struct nw_profile_entry stacks[NW_PROFILE_STACKS];	/* by falling rank */
};

static inline void nw_profile_clear(struct nw_profile *profile)
{
	profile->samples = 0;
	profile->nr_stacks = 0;
	profile->owner = (struct nw_owner) {};
}

/* Context: Any, for all of these. */
void nw_stack_of(struct nw_stack *stack, const struct nw_sample *sample);
void nw_profile_add(struct nw_profile *profile, const struct nw_sample *sample);

/* The addresses in the commonest stack of @profile, which may be NULL, and then zeros. */
void nw_profile_callers(const struct nw_profile *profile, unsigned long *callers,
			unsigned int count);

#endif
