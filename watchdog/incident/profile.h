/* SPDX-License-Identifier: GPL-2.0 */
/* The profile of one incident, in fixed memory. Also compiled on the host. */
#ifndef NW_TALLY_H
#define NW_TALLY_H

#include "sample.h"

#define NW_STACK_DEPTH	32
#define NW_TALLY_STACKS	12

/**
 * struct nw_stack - the inner end of a sample's stack
 * @nr_frames: how many of @frames are valid
 * @context: as in the sample
 * @cut: there were more frames
 * @frames: as in the sample
 */
struct nw_stack {
	u8 nr_frames;
	u8 context;
	bool cut;
	u64 frames[NW_STACK_DEPTH];
};

/**
 * struct nw_tallied - the samples that have the same callers
 * @key: a hash of those callers, up to where an interrupt began
 * @count: how many samples
 * @rank: @count, plus the rank of the entry that this one displaced
 * @low_pc: the lowest of their instructions
 * @high_pc: the highest
 * @latest: how many samples the tally had when it got the latest of these
 * @stack: the first of them
 */
struct nw_tallied {
	u64 key;
	u32 count;
	u32 rank;
	u64 low_pc;
	u64 high_pc;
	u32 latest;
	struct nw_stack stack;
};

/**
 * struct nw_tally - the commonest stacks
 * @samples: all that were added, also those whose entry was displaced
 * @nr_stacks: how many of @stacks are valid
 * @stacks: by falling rank
 */
struct nw_tally {
	u32 samples;
	u32 nr_stacks;
	struct nw_tallied stacks[NW_TALLY_STACKS];
};

static inline void nw_tally_clear(struct nw_tally *tally)
{
	tally->samples = 0;
	tally->nr_stacks = 0;
}

/* Context: Any, for all of these. */
void nw_stack_of(struct nw_stack *stack, const struct nw_sample *sample);
void nw_tally_add(struct nw_tally *tally, const struct nw_sample *sample);

/* The addresses in the commonest stack of @tally, which may be NULL, and then zeros. */
void nw_tally_callers(const struct nw_tally *tally, unsigned long *callers, unsigned int count);

/* The index of the frame that an interrupt or exception broke into; @nr_frames if none. */
unsigned int nw_interrupted_frame(const u64 *frames, unsigned int nr_frames);

#endif
