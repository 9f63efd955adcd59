/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the processes that frame pointers serve, and has the module stop copying their stacks. */
#ifndef SYMBOLS_COPY_LIMIT_H
#define SYMBOLS_COPY_LIMIT_H

#include "module/session.h"

/* Enough for the frames of a C library that starts a thread without keeping frame pointers. */
#define REST_BYTES 512

/* How much of a copy it took to unwind a sample. */
enum copy_need { NEEDS_NOTHING, NEEDS_REST, NEEDS_ALL };

/**
 * struct copy_limit - one process's; all zeros at first, and after it executes a program
 * @since_ns: from when on no sample has needed all
 * @samples: how many those are
 * @need: the most that any of them did
 * @is_set: the module has been given a limit
 * @was_lifted: it has been told to lift one
 * @failures: how many limits have turned out wrong
 */
struct copy_limit {
	uint64_t since_ns;
	unsigned int samples;
	enum copy_need need;
	bool is_set, was_lifted;
	unsigned int failures;
};

/* @sample came with all of its stack in @copy, and had this @need. */
void copy_limit_learn(struct copy_limit *limit, struct session *session,
		      const struct nmiwatch_sample *sample, const struct stack_copy *copy,
		      enum copy_need need);

/* @sample came with less, and that would not do. */
void copy_limit_lift(struct copy_limit *limit, struct session *session,
		     const struct nmiwatch_sample *sample);

#endif
