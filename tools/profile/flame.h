/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of a flame graph: a box for each distinct start of a stack. */
#ifndef PROFILE_FLAME_H
#define PROFILE_FLAME_H

#include "profile.h"

/* Of any more, the narrowest are left out, so that a browser can still draw the graph. */
#define FLAME_MAX_BOXES 20000

/**
 * struct box - the samples whose stacks begin alike
 * @level: 0 for all samples, 1 for a task name's, and from 2 a function's
 * @comm: the task name; NULL at level 0
 * @function: NULL below level 2
 * @start: how many samples lie to its left
 * @count: how many it has
 * @masked: how many of those had interrupts off
 */
struct box {
	size_t level;
	const char *comm;
	const struct function *function;
	uint64_t start, count, masked;
};

/**
 * struct flame - points into the profile that it was made from
 * @boxes: from left to right, each before those that stand on it
 * @nr_boxes: zero if there are no samples
 * @levels: one more than the highest level
 * @least: a box with fewer samples is left out
 */
struct flame {
	struct box *boxes;
	size_t nr_boxes;
	size_t levels;
	uint64_t least;
};

/* @profile is finished. Free @boxes afterwards. */
struct flame flame_lay_out(const struct profile *profile);

#endif
