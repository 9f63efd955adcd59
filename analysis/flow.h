/* SPDX-License-Identifier: GPL-2.0 */
/* Where a function can go from one place in it, its origin, and whether that leads back there. */
#ifndef NW_ANALYSIS_FLOW_H
#define NW_ANALYSIS_FLOW_H

#include "code.h"

#define NW_MAX_RUNS	256
#define NW_NO_RUN	NW_MAX_RUNS

/**
 * struct nw_run - the instructions from one address up to a jump, or up to the origin
 * @start: that address. Runs overlap where code jumps into the middle of one.
 * @next: the runs that can follow
 * @leaves: it can also return, or go where it cannot be followed
 * @loops: it leads to the origin
 * @calls: it has a call
 * @sets: a bit for each register that it writes in any way but the next two
 * @raises: the same for those to which it adds a constant
 * @lowers: and for those from which it takes one
 * @counted: those that every way from it to the origin counts
 */
struct nw_run {
	u64 start;
	u16 next[2];
	bool leaves;
	bool loops;
	bool calls;
	u32 sets;
	u32 raises;
	u32 lowers;
	u32 counted;
};

/**
 * struct nw_flow - a function, seen from its origin
 * @code: where it comes from
 * @parts: the function, and its cold part if that has been met
 * @nr_runs: how many have been met; the first begins at the origin
 * @runs: only their starts are valid until nw_find_loop()
 */
struct nw_flow {
	struct nw_code *code;
	struct nw_range parts[2];
	unsigned int nr_runs;
	struct nw_run runs[NW_MAX_RUNS];
};

/**
 * struct nw_loop_shape - all the ways from the origin back to it, taken together
 * @exists: there is one
 * @endless: and no way out
 * @writes: a bit for each register that they or their calls may write
 * @counts_up: those of them that only ever rise
 * @counts_down: or fall
 * @counts_laps: those of either sort that no lap leaves alone
 */
struct nw_loop_shape {
	bool exists;
	bool endless;
	u32 writes;
	u32 counts_up;
	u32 counts_down;
	u32 counts_laps;
};

static inline bool nw_is_in_parts(const struct nw_range *parts, u64 address)
{
	return nw_is_in(parts[0], address) || nw_is_in(parts[1], address);
}

void nw_flow_init(struct nw_flow *flow, struct nw_code *code, struct nw_range function, u64 origin);

/* Whether a jump to @target stays in the function. */
bool nw_flow_has(struct nw_flow *flow, u64 target);

/* The index of the run that starts there; NW_NO_RUN if there is no room for another. */
unsigned int nw_run_at(struct nw_flow *flow, u64 start);

struct nw_loop_shape nw_find_loop(struct nw_flow *flow);

#endif
