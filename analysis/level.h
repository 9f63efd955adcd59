/* SPDX-License-Identifier: GPL-2.0 */
/* One function on a stuck CPU's stack, and the loop that it is in, at one moment. */
#ifndef NW_ANALYSIS_LEVEL_H
#define NW_ANALYSIS_LEVEL_H

#include "code.h"
#include "outlook.h"

#define NW_MAX_LEVELS 8

/* What it takes to leave a loop. */
enum nw_exit {
	/* There is no loop round the place. */
	NW_EXIT_NO_LOOP,
	/* A device's answer, say, or the end of a list. */
	NW_EXIT_UNKNOWN,
	/* Time, or a change in the words that it reads. */
	NW_EXIT_CHANGE,
	/* It follows pointers that lead round in a circle. */
	NW_EXIT_CIRCLE,
	/* The code has no way out. */
	NW_EXIT_NONE,
};

/**
 * struct nw_level - a function on the stack
 * @parts: its bytes
 * @pc: where it is
 * @in_module: it is a module's
 * @leaf: it has called nothing
 * @counts_laps: one of its known registers changes at every lap
 * @exit: an enum nw_exit
 * @step: 1 if the loop counts up, -1 if it counts down, or else 0
 * @count: what it has counted to
 * @to_go: how much further that can count before the loop ends; all ones if there is no bound
 * @writes: a bit for each register that the loop writes
 * @known: a bit for each register whose value is
 * @registers: a hash of those values
 * @invariants: the same for those that the loop does not write
 * @words: and for the words that decide whether it ends
 * @polls: the first of those
 * @polls_unseen: it reads, or tries to take, a word whose address is not known
 * @stoppable: kthread_stop() would end it
 */
struct nw_level {
	struct nw_range parts[2];
	u64 pc;
	bool in_module;
	bool leaf;
	bool counts_laps;
	u8 exit;
	int step;
	u32 count;
	u64 to_go;
	u32 writes;
	u32 known;
	u64 registers;
	u64 invariants;
	u64 words;
	struct nw_poll polls[NW_MAX_POLLS];
	bool polls_unseen;
	bool stoppable;
};

#endif
