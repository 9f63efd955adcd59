/* SPDX-License-Identifier: GPL-2.0 */
/* A profile: named stacks, and how much time each has had. Every format is made from it. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/hash_table.h"
#include "nmiwatch.h"
#include "perf/event.h"

/* Of a stack, with its inlined frames. */
#define MAX_DEPTH	1024
#define NR_CONTEXTS	(NMIWATCH_CONTEXT_GUEST + 1)

/* Beyond this much memory, new functions and stacks are all counted as PROFILE_FULL. */
#define PROFILE_MAX_BYTES	(128U << 20)
#define PROFILE_FULL		"[profile full]"

/**
 * struct function - a named place; there is one for each name, image and build id
 * @name: raw text, which a format must escape
 * @image: likewise; "vmlinux", a module, a file without its directory, or "-" for none
 * @path: likewise; the file as its process saw it, or else the same as @image
 * @build_id: of the image, in hex; empty if it has none
 * @kernel: it is kernel code
 * @index: its place in profile->functions
 */
struct function {
	const char *name;
	const char *image;
	const char *path;
	const char *build_id;
	bool kernel;
	size_t index;
};

/**
 * struct site - where a real frame is in the source; there is one for each value
 * @function: the innermost there
 * @host: where that was inlined, or NULL if it is the frame's real function
 * @file: raw text, or NULL if the line is not known
 * @line: in @file
 * @question: zero, or else it is a stand-in until debug information has been read, and
 *	this tells it from the others
 * @depth: how many functions it has, with those of @host
 * @lineless: the same without files and lines, which may be itself
 * @better: what has taken its place, or NULL; see profile_replace()
 * @index: its place in profile->sites
 */
struct site {
	const struct function *function;
	const struct site *host;
	const char *file;
	unsigned int line;
	uint64_t question;
	size_t depth;
	const struct site *lineless, *better;
	size_t index;
};

/* The site that says no more than @function, which is a profile's. */
static inline const struct site *site_of(const struct function *function)
{
	return (const struct site *)(function + 1);
}

/**
 * struct stack - all samples with one task name, state and chain of sites
 * @comm: the task's name; raw text, and may be empty
 * @context: what the CPU was doing
 * @masked: it was at work with interrupts off; never so for idle and guest time
 * @depth: how many @frames, 1 to MAX_DEPTH
 * @frames: innermost first, inlined ones too
 * @nr_sites: how many real frames it has
 * @sites: one for each, innermost first
 * @weight_ns: the time that they stand for; in the profile of an event, its count
 * @count: its share of the samples, which can be zero; see profile_finish()
 * @deltas: what each of the profile's counters counted for them
 * @missed: bit n is set if counter n was not counting; part of the state
 */
struct stack {
	char comm[16];
	enum nmiwatch_context context;
	bool masked;
	size_t depth;
	const struct function **frames;
	size_t nr_sites;
	const struct site **sites;
	uint64_t weight_ns;
	uint64_t count;
	uint64_t deltas[NMIWATCH_MAX_COUNTERS];
	unsigned int missed;
};

/**
 * struct sampling - how perf sampled an event, on all CPUs together
 * @attr: the event, with its period or rate
 * @count: all that it counted, in a sample or not
 * @enabled_ns: how long it was wanted
 * @running_ns: how much of that it had a counter
 * @lost: samples that found a ring full
 * @throttled: how often perf stopped it for sampling too fast
 * @late: a CPU was without it for a while, being stuck or newly online
 */
struct sampling {
	struct perf_event_attr attr;
	uint64_t count, enabled_ns, running_ns, lost, throttled;
	bool late;
};

/**
 * struct profile - an empty one is all zeros
 * @functions: in the order of their first use
 * @nr_functions: how many
 * @sites: likewise
 * @nr_sites: how many
 * @stacks: sorted by profile_finish()
 * @nr_stacks: how many
 * @samples: in @stacks
 * @weight_ns: of @stacks
 * @start_ns: CLOCK_REALTIME. This and all down to @not_by_nmi are a recorder's, or zero.
 * @duration_ns: how long it covers
 * @hz: the rate on each CPU
 * @taken: @samples, @lost and @left_out together
 * @lost: dropped because a ring was full
 * @left_out: not wanted, such as those of other processes
 * @unmasked_ns: the weight of those that were left out only for having interrupts on
 * @by_cycles: how many of those that were not lost came from the cycle counter
 * @not_by_nmi: how many of them could not have seen masked code
 * @counters: those of the stacks' deltas; borrowed
 * @missed: how many samples missed each
 * @sampling: zeros, unless it is the profile of an event, which is then its one counter
 * @wants_lines: it is for a format that shows source lines, which make for more stacks
 * @serial: tells it from every other profile, once it has a function
 * @bytes: the memory that it holds
 * @overflowed: something has been counted as PROFILE_FULL
 * @nr_replaced: sites that stacks may still have, though better ones are known
 * @function_table: private
 * @site_table: private
 * @file_table: private
 * @stack_table: private
 */
struct profile {
	struct function **functions;
	size_t nr_functions;
	struct site **sites;
	size_t nr_sites;
	struct stack **stacks;
	size_t nr_stacks;
	uint64_t samples;
	uint64_t weight_ns;

	uint64_t start_ns, duration_ns;
	unsigned int hz;
	uint64_t taken, lost, left_out, unmasked_ns;
	uint64_t by_cycles, not_by_nmi;

	struct events counters;
	uint64_t missed[NMIWATCH_MAX_COUNTERS];
	struct sampling sampling;

	bool wants_lines;
	uint64_t serial;
	size_t bytes;
	bool overflowed;
	size_t nr_replaced;
	struct hash_table function_table, site_table, file_table, stack_table;
};

static inline bool profile_is_of_event(const struct profile *profile)
{
	return profile->sampling.attr.sample_period;
}

/* The profile's own copy of @like, whose index does not matter. */
const struct function *profile_intern(struct profile *profile, const struct function *like);

/* The same for a function with neither path nor build id. */
const struct function *profile_function(struct profile *profile, const char *name,
					const char *image, bool kernel);

/*
 * The profile's own site with the first five fields of @like, whose function and host are
 * @profile's own. NULL if it is new and the profile is full.
 */
const struct site *profile_site(struct profile *profile, const struct site *like);

/*
 * Add @samples that together weigh like->weight_ns. @like has either sites or frames, which
 * are @profile's own; frames alone are all real. One that is too deep ends in [truncated].
 */
void profile_add_stack(struct profile *profile, const struct stack *like, uint64_t samples);

/* The same for a task in the kernel, with interrupts on. */
void profile_add(struct profile *profile, const char *comm, const struct function **frames,
		 size_t depth, uint64_t samples, uint64_t weight_ns);

/*
 * Share out the samples in proportion to weight, so that counts show time and
 * still add up to the number of samples. This also sorts the stacks: by task name,
 * then by function from the outermost, a caller before its callees, then by state.
 * More can be added afterwards, and then it has to be finished again.
 */
void profile_finish(struct profile *profile);

/* Once the profile is finished, every stack has @better in the place of @site. */
void profile_replace(struct profile *profile, const struct site *site, const struct site *better);

/* Does that now if many are waiting, so that stacks which become alike give back their memory. */
void profile_merge_if_due(struct profile *profile);

bool profile_is_full(const struct profile *profile);

/* "cycles", "timer", "cycles and timer", or "none" if no sample has come. */
const char *profile_source(const struct profile *profile);

/* "user", "task", "softirq", "hardirq", "idle" or "guest". */
const char *context_name(enum nmiwatch_context context);

/* Leaves it empty, and fit to be filled again. */
void profile_free(struct profile *profile);

#endif
