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

/* NULL if @address is in no code. If it is @certain to be, /proc may be asked again. */
const struct mapping *process_mapping(struct process *process, uint64_t address, bool certain);

#endif
