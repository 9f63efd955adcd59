/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of one section, and how that is told to the reader. */
#ifndef NW_SECTION_RECORD_H
#define NW_SECTION_RECORD_H

#include "ring.h"
#include "uapi/nmiwatch_section.h"

/* The first four are as in struct nmiwatch_section. */
struct nw_section {
	enum nmiwatch_section_kind kind;
	u64 after_ns, by_ns;
	u64 seen_ns;	/* zero while no section is open */
	u64 told_ns;	/* when the reader last got a look at it; zero if it has not */
};

/* Where one CPU's records go. */
struct nw_section_writer {
	struct nw_ring *ring;
	struct pid_namespace *pid_ns;
	u64 pulse_ns;	/* as in a record */
	u64 timer_ns;	/* the timer's at present, or zero if the session has none */
};

/* Whether a look at @now should have a record. */
bool nw_look_is_due(const struct nw_section_writer *writer, const struct nw_section *section,
		    u64 now);

/* These are for the ring's CPU, under its pulse lock. */
void nw_tell_look(const struct nw_section_writer *writer, const struct nw_section *section,
		  const struct nw_sample *sample, u64 now);
/* It ended between @until_ns and @now. @sample may be NULL. */
void nw_tell_end(const struct nw_section_writer *writer, const struct nw_section *section,
		 const struct nw_sample *sample, u64 until_ns, u64 now, unsigned int flags);
void nw_tell_timer(const struct nw_section_writer *writer, u64 now);

#endif
