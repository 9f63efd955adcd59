/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loops: hogs that do schedule. reader.c and softirq.c each know one sort, and time it by the
 * samples of its task. Once one has lasted, it takes its CPU's incident for loops. That is a hog
 * to users, but apart from hog.c's, which stands for a CPU that may be holding a spinlock.
 *
 * All of these are called in a check.
 */
#ifndef NW_LOOP_H
#define NW_LOOP_H

#include "check.h"

struct nw_loop {
	enum nw_loop_kind kind;	/* NW_LOOP_NONE while there is none */
	u64 start_ns;
	u64 lead_ns;
	struct nw_length length;
	u64 excused_ns;		/* its length when it was last excused */
};

/* For a sample of its task. */
void nw_loop_begin(struct nw_loop *loop, const struct nw_check *check, enum nw_loop_kind kind);
void nw_loop_advance(struct nw_loop *loop, const struct nw_check *check);

/* Whether its task has been unseen for too long. */
bool nw_loop_is_lost(const struct nw_loop *loop, const struct nw_check *check);

/* Whether what this CPU does has a report of its own, or is due one, and so is no loop. */
bool nw_is_reported_otherwise(const struct nw_check *check);

/* Whether this CPU's incident is about @loop. */
bool nw_loop_has_incident(const struct nw_loop *loop, const struct nw_check *check);

/* Adds a sample of its task to the incident, which it opens. Fails while another loop has that. */
bool nw_loop_sample(const struct nw_loop *loop, const struct nw_check *check);

/* Whether it is time to report it. */
bool nw_loop_is_due(const struct nw_loop *loop, const struct nw_check *check);

#endif
