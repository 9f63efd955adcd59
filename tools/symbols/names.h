/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From samples to named stacks. What an address means changes, so the changes are
 * replayed between the samples, in order of time.
 */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include <sys/types.h>

#include "frame.h"
#include "unwind.h"

struct names;

/* @pid, unless it is zero, is followed alone with its descendants. */
struct names *names_open(struct session *session, pid_t pid, enum unwind_method method);
void names_close(struct names *names);

/* Polls as readable when files should be got hold of before they go: start a batch soon. */
int names_fd(const struct names *names);

/* These enclose the samples up to @until_ns, which must come in order of time. */
void names_begin_batch(struct names *names, uint64_t until_ns);
void names_end_batch(struct names *names, uint64_t until_ns);

/* Goes on to the time of @sample, and returns whether its process is followed. */
bool names_advance(struct names *names, const struct nmiwatch_sample *sample);

/*
 * Names the sample just reached, whose @copy may be NULL.
 * Fills 1 to MAX_DEPTH @frames, and returns how many.
 */
size_t names_of_sample(struct names *names, struct profile *profile,
		       const struct nmiwatch_sample *sample, const struct stack_copy *copy,
		       struct frame *frames);

/* For samples that lack their thread's name: call the first before any batch. */
void names_follow_comms(struct names *names);
void names_fill_comm(struct names *names, struct nmiwatch_sample *sample);

/* After a batch: gives @profile the inlined functions and lines that have been found by now. */
void names_settle(struct names *names, struct profile *profile);

/* Whether it has them all. If not, the rest is looked up without delay. */
bool names_are_complete(struct names *names, struct profile *profile);

/* When @profile gets no more samples: puts in the names that came late, or will if we @wait. */
void names_resolve_late(struct names *names, struct profile *profile, bool wait);

bool names_any_followed(const struct names *names);
void names_each_kernel_region(const struct names *names, region_fn *visit, void *arg);

#endif
