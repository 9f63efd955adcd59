/* SPDX-License-Identifier: GPL-2.0 */
/* Real user stacks, taken from this process while it works in Debian's libraries. x86-64 only. */
#ifndef REPLAY_STACKS_H
#define REPLAY_STACKS_H

#include <stdint.h>

#include "nmiwatch.h"

#define NR_SNAPSHOTS	8192
#define SNAPSHOT_NS	100000

/* glibc's, which no header of its own declares. */
extern void *__libc_stack_end;

/**
 * struct snapshot - what the module would find
 * @registers: in DWARF's order
 * @start: the address of @words
 * @words: up to the stack's end
 * @nr_words: how many
 * @frames: by frame pointers, as in a sample
 * @nr_frames: how many
 */
struct snapshot {
	uint64_t registers[16];
	uint64_t start, *words;
	size_t nr_words;
	uint64_t frames[32];
	size_t nr_frames;
};

/* Returns NR_SNAPSHOTS of them, SNAPSHOT_NS apart. */
const struct snapshot *take_snapshots(void);

#endif
