/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of an incident. Plain data, also compiled on the host. */
#ifndef NW_INCIDENT_H
#define NW_INCIDENT_H

#include "counts.h"
#include "watchdog/detect/lockup_clock.h"
#include "watchdog/snapshot/diagnose.h"

#define NW_PRELUDE_LEN		3
#define NW_PRELUDE_DEPTH	6

enum nw_kind {
	NW_KIND_STALL,
	NW_KIND_SILENCE,
	NW_KIND_STORM,
	NW_KIND_HOG,
	NW_KIND_LOCKUP,
};

/**
 * struct nw_incident - when and where
 * @kind: which
 * @cpu: where
 * @tid: the task
 * @comm: its name
 * @start_ns: when it was first seen
 * @real_ns: the same by the wall clock
 * @lead_ns: how much earlier it may have begun
 * @witness: its length
 * @excused: its code said that it was fine
 * @counters: those of the knob
 * @counts: theirs, from its second pulse to its latest; no span if there are none
 */
struct nw_incident {
	enum nw_kind kind;
	unsigned int cpu;
	u32 tid;
	char comm[NW_COMM_LEN];
	u64 start_ns;
	u64 real_ns;
	u64 lead_ns;
	struct nw_witness witness;
	bool excused;
	struct nw_named_set counters;
	struct nmiwatch_counts counts;
};

/* The CPU's last samples before an incident, the latest first. */
struct nw_prelude {
	unsigned int count;
	struct {
		u64 time_ns;
		u8 context;
		u8 nr_frames;
		u64 frames[NW_PRELUDE_DEPTH];
	} samples[NW_PRELUDE_LEN];
};

/* An incident with its evidence. */
struct nw_case {
	struct nw_incident incident;
	struct nw_prelude prelude;
	struct nw_tally tally;
	struct nw_reading first_reading;
};

static inline const char *nw_kind_name(enum nw_kind kind)
{
	static const char *const names[] = {
		[NW_KIND_STALL] = "stall",
		[NW_KIND_SILENCE] = "silence",
		[NW_KIND_STORM] = "storm",
		[NW_KIND_HOG] = "hog",
		[NW_KIND_LOCKUP] = "lockup",
	};

	return names[kind];
}

static inline unsigned int nw_nr_counts(const struct nw_incident *incident)
{
	return incident->counts.span_ns ? incident->counters.set.count : 0;
}

/* How much longer than its witnessed length it may be. */
static inline u64 nw_uncertainty_ns(const struct nw_incident *incident)
{
	return incident->lead_ns + incident->witness.last_ns - incident->start_ns -
	       incident->witness.seen_ns;
}

static inline struct nw_diagnosis nw_diagnose_incident(const struct nw_incident *incident,
						       const struct nw_tally *tally)
{
	return incident->kind == NW_KIND_STORM ? nw_diagnose_storm(tally) : nw_diagnose(tally);
}

#endif
