/* SPDX-License-Identifier: GPL-2.0 */
/* A user stack that has been unwound, and has no names yet. */
#ifndef SYMBOLS_CALLERS_H
#define SYMBOLS_CALLERS_H

#include "address_cache.h"
#include "process.h"

/**
 * struct caller - one frame
 * @address: a return address, unless it @is_pc
 * @mapping: of its code. Only the innermost frame's can be NULL.
 * @is_pc: the code was interrupted here
 * @after_gap: frames are missing between the one before and this
 */
struct caller {
	uint64_t address;
	const struct mapping *mapping;
	bool is_pc, after_gap;
};

enum stack_end {
	END_FIRST_FRAME,	/* where its thread began */
	END_UNSURE,		/* nothing says whether the last frame has a caller */
	END_MISSING,		/* it has one, which cannot be found */
	END_TRUNCATED,		/* it has one, beyond a limit */
};

/* Innermost first, and never empty. It lasts until its process changes. */
struct callers {
	size_t count;
	enum stack_end end;
	struct caller list[MAX_DEPTH];
};

/* In the instruction that was running: a call ends just before its return address. */
static inline uint64_t caller_address(const struct caller *caller)
{
	return caller->address - !caller->is_pc;
}

/* Of that in the mapping's file. */
static inline uint64_t caller_offset(const struct caller *caller)
{
	const struct region *region = &caller->mapping->region;

	return caller_address(caller) - region->start + region->offset;
}

/* The same in every process that maps the file. */
static inline struct address_key caller_key(const struct caller *caller)
{
	return (struct address_key) { caller->mapping->image->serial, caller_offset(caller) };
}

/* The frame at @address that follows @callee. It has no mapping if there is no code there. */
static inline struct caller caller_at(struct process *process, const struct caller *callee,
				      uint64_t address, bool is_pc)
{
	struct caller caller = { address, callee->mapping, is_pc, false };
	const struct region *near = &callee->mapping->region;

	if (caller_address(&caller) - near->start >= near->end - near->start)
		caller.mapping = process_mapping(process, caller_address(&caller), false);
	return caller;
}

#endif
