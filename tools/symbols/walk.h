/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinding a copy of a stack by call frame information. */
#ifndef SYMBOLS_WALK_H
#define SYMBOLS_WALK_H

#include "lib/stack_copy.h"
#include "rules.h"

/**
 * walk_copy() - find the callers of a frame
 * @rules: a cache
 * @process: as it was at the time of @copy
 * @copy: of the stack
 * @callers: its last frame, which has a mapping, is the one where @copy begins
 * @max: how many it may have in all
 * @sps: gets the stack pointer of each frame that is added
 */
void walk_copy(struct rules *rules, struct process *process, const struct stack_copy *copy,
	       struct callers *callers, size_t max, uint64_t *sps);

#endif
