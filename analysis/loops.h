/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose loop is it? Several functions on a stack can each be in a loop. One owns the loop that
 * does not end: those that it calls do return, and those that call it do not get to go on.
 * One look cannot tell which, so this compares each look with those before.
 */
#ifndef NW_ANALYSIS_LOOPS_H
#define NW_ANALYSIS_LOOPS_H

#include "level.h"
#include "owner.h"

/**
 * struct nw_tracked_level - a function that has stayed on the stack
 * @level: at the latest look
 * @since_ns: when it was first seen; it has not been seen to return since
 * @moved_ns: when it was last seen to get on, or zero
 * @moves: how often that was
 * @looks: how many it has been in
 * @counted: how far its counter has gone, if it had gone on at each; or else zero
 * @unchanged: nothing that could end its loop had changed at any
 */
struct nw_tracked_level {
	struct nw_level level;
	u64 since_ns;
	u64 moved_ns;
	unsigned int moves;
	unsigned int looks;
	u64 counted;
	bool unchanged;
};

/**
 * struct nw_loops - all zeros at an incident's start
 * @first_ns: the time of the first look
 * @owner_since_ns: of the first that found an owner on the present stack
 * @owner_seen_ns: and of the last
 * @looks: how many there have been
 * @count: how many of @levels are valid
 * @levels: outermost first
 */
struct nw_loops {
	u64 first_ns;
	u64 owner_since_ns;
	u64 owner_seen_ns;
	unsigned int looks;
	unsigned int count;
	struct nw_tracked_level levels[NW_MAX_LEVELS];
};

/* @levels are a look's, innermost first. */
void nw_loops_add_look(struct nw_loops *loops, const struct nw_level *levels, unsigned int count,
		       u64 now);

/* A sample has shown that the function at this index is no longer in the same call. */
void nw_loops_note_move(struct nw_loops *loops, unsigned int index, u64 now);

/* Returns the level of the first owner, or NULL. */
const struct nw_level *nw_find_owner(const struct nw_loops *loops, u64 now, struct nw_owner *owner);

/* Whether @owner, which the latest look has found, is to take the place of @before. */
bool nw_replaces_owner(struct nw_loops *loops, const struct nw_owner *before,
		       const struct nw_owner *owner, u64 now);

#endif
