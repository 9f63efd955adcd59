/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks and CPUs that nmiwatch's report of a hung task shows, each in a block of its own. */
#ifndef EXPLAIN_HANG_H
#define EXPLAIN_HANG_H

#include "dump.h"

#define MAX_BLOCKS 12

/**
 * struct block - a line about one task or CPU, and the stack under it
 * @on_chain: it is no mere suspect
 * @cpu: UNKNOWN for a task that is on none
 * @pid: of its task
 * @waits_for: as wait_name() gives it, or NULL
 * @function: has no name if the line gives none
 * @dump: the stack, which may be empty
 */
struct block {
	bool on_chain;
	int cpu, pid;
	const char *waits_for;
	struct frame function;
	const struct dump *dump;
};

/**
 * struct hang - what only the report of a hung task has
 * @waits_for: what the headline's task waits for, as wait_name() gives it, or NULL
 * @has_stack: the lines have come under which that task's stack is
 * @nr_blocks: of @blocks
 * @blocks: the cause first
 */
struct hang {
	const char *waits_for;
	bool has_stack;
	size_t nr_blocks;
	struct block blocks[MAX_BLOCKS];
};

/* Takes "WORDS[, in F]". Returns what the words say is waited for, or NULL. */
const char *parse_wait(const char *text, struct frame *function);

/* Takes an EV_BLOCK. Returns NULL if there is no room. */
struct block *hang_add_block(struct hang *hang, const struct event *event);

/* The block of @cpu, or if that is UNKNOWN, of @pid. NULL if there is none. */
const struct block *hang_find_block(const struct hang *hang, int cpu, int pid);

#endif
