/* SPDX-License-Identifier: GPL-2.0 */
/* The processes, and the code that each had mapped at the time of the sample being named. */
#ifndef SYMBOLS_PROCESS_H
#define SYMBOLS_PROCESS_H

#include <sys/queue.h>

#include "copy_limit.h"
#include "frame.h"
#include "image.h"
#include "jit.h"

struct mapping {
	struct region region;
	struct image *image;
};

/**
 * struct process - a thread group
 * @pid: its id
 * @parent: its parent's, or zero
 * @followed: its samples are wanted
 * @mappings: by address; none overlap
 * @nr_mappings: how many
 * @layout: tells those from any other process's, and from what they were before a change
 * @hints: by some bits of an address, the index of the mapping that it was last found in
 * @jit: NULL until it has code that is in no ELF file
 * @jit_read_ns: when that was last refreshed
 * @scanned_ns: when /proc was last asked for @mappings
 * @gone_ns: when it was found to have ended, or zero
 * @copy_limit: how much of its stacks is copied
 * @link: in the list of all
 */
struct process {
	pid_t pid, parent;
	bool followed;
	struct mapping *mappings;
	size_t nr_mappings;
	uint64_t layout;
	uint16_t hints[64];
	struct jit *jit;
	uint64_t jit_read_ns, scanned_ns, gone_ns;
	struct copy_limit copy_limit;

	LIST_ENTRY(process) link;
};

/* An empty one is all zeros. @root, unless zero, is followed alone with its descendants. */
struct processes {
	pid_t root;
	struct hash_table table;

	LIST_HEAD(, process) list;
};

/* Takes in what /proc says: at the start, and whenever changes were missed. */
void processes_scan(struct processes *all);

/* Forgets those whose samples have all been named, which they have up to @named_ns. */
void processes_sweep(struct processes *all, uint64_t named_ns);

bool processes_any_followed(const struct processes *all);
void processes_free(struct processes *all);

/* Makes one if there is none. */
struct process *process_get(struct processes *all, pid_t pid);

void process_fork(struct processes *all, pid_t parent, pid_t child);
void process_exec(struct process *process);
void process_map(struct process *process, const struct map_info *map);

/* For process_mapping() alone. */
const struct mapping *process_search(struct process *process, uint64_t address, bool certain);

static inline uint16_t *process_hint(struct process *process, uint64_t address)
{
	return &process->hints[(address >> 16 ^ address >> 32) % ARRAY_SIZE(process->hints)];
}

/* NULL if @address is in no code. If it is @certain to be, /proc may be asked again. */
static inline const struct mapping *process_mapping(struct process *process, uint64_t address,
						    bool certain)
{
	size_t index = *process_hint(process, address);

	if (index < process->nr_mappings && address >= process->mappings[index].region.start &&
	    address < process->mappings[index].region.end)
		return &process->mappings[index];
	return process_search(process, address, certain);
}

#endif
