/* SPDX-License-Identifier: GPL-2.0 */
/* From a session's records to a ranking, and to a profile of the same sections. */
#ifndef LATENCY_HUNT_H
#define LATENCY_HUNT_H

#include "ranking.h"
#include "record/recording.h"

/**
 * struct hunt - the caller sets the first four, and the rest to zeros
 * @min_ns: shorter sections are left out
 * @listed: so are those of other CPUs
 * @names: the session's
 * @recording: gets the looks of the sections that are ranked
 * @ranking: the result
 * @timer_ns: the longest period that a listed CPU's timer has had
 * @cpus: private
 */
struct hunt {
	uint64_t min_ns;
	struct cpulist listed;
	struct names *names;
	struct recording *recording;
	struct ranking ranking;
	uint64_t timer_ns;
	struct trail *cpus[MAX_CPUS];
};

/* Its first argument is the hunt. */
section_record_fn hunt_add_record;

/* After a poll that began at @now. */
void hunt_advance(struct hunt *hunt, uint64_t now);

/*
 * After the last poll, of a session that stopped at @end_ns. Leaves only the ranking to be freed.
 * Returns the CPUs that were seen to be in a section then.
 */
struct cpulist hunt_finish(struct hunt *hunt, uint64_t end_ns);

#endif
