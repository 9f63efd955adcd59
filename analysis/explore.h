/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the ways through one function, from its origin, each run of it once.
 *
 * A branch goes the way that the registers and memory now say, and both ways if they do not. Where
 * that leads round in a circle, the branches on the circle are then taken the other way: that is
 * what the code will do once it gets on.
 */
#ifndef NW_ANALYSIS_EXPLORE_H
#define NW_ANALYSIS_EXPLORE_H

#include "emulate.h"
#include "flow.h"

#define NW_MAX_FORKS 24

enum nw_route {
	NW_ROUTE_AHEAD,
	/* Only within the loop, which nw_find_loop() has found. A way ends at the origin. */
	NW_ROUTE_LAP,
	/* Every branch goes both ways, the likelier first. */
	NW_ROUTE_ANY,
};

enum nw_stop {
	/* No way is left. */
	NW_STOP_NONE,
	/* The state's pc is the return address, or zero if that is not known. */
	NW_STOP_RETURN,
	NW_STOP_LAP,
	/* It has come round to a run other than a lap's origin. */
	NW_STOP_CIRCLE,
	NW_STOP_GOAL,
};

/**
 * struct nw_way - one way through the function
 * @state: where it has got to
 * @passed: a bit for each run on it
 * @turn: when it branched off; zero for a slot that is free
 * @dormant: nothing goes this way at present
 */
struct nw_way {
	struct nw_paper state;
	u64 passed[NW_MAX_RUNS / 64];
	unsigned int turn;
	bool dormant;
};

/**
 * struct nw_visit - what became of a run
 * @turn: when it was followed; zero if it was not
 * @decided_by: what the condition of its branch came from
 */
struct nw_visit {
	unsigned int turn;
	u32 decided_by;
};

/**
 * struct nw_explorer - the ways through a function
 * @emulator: runs the instructions
 * @flow: the function
 * @route: which ways count
 * @goal: if not zero, a way ends before that instruction, or before the call that returns to it
 * @turns: counts runs and forks
 * @lost: a way had to be given up
 * @way: the one that is being followed
 * @visits: for each run
 * @forks: the ways that are left
 */
struct nw_explorer {
	struct nw_emulator emulator;
	struct nw_flow flow;
	enum nw_route route;
	u64 goal;
	unsigned int turns;
	bool lost;
	struct nw_way way;
	struct nw_visit visits[NW_MAX_RUNS];
	struct nw_way forks[NW_MAX_FORKS];
};

/* @from is at the flow's origin. */
void nw_explore_from(struct nw_explorer *explorer, const struct nw_paper *from,
		     enum nw_route route, u64 goal);

/* Follows the next way until it stops. Its state is then in @explorer->way. */
enum nw_stop nw_explore(struct nw_explorer *explorer);

#endif
