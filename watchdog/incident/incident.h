/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of an incident. Plain data, also compiled on the host.
 * life_cycle.h says who may write a CPU's incidents, and how.
 */
#ifndef NW_INCIDENT_H
#define NW_INCIDENT_H

#include "length.h"
#include "profile.h"
#include "reading.h"

#define NW_PRELUDE_LEN		3
#define NW_PRELUDE_DEPTH	6

/* Each has a file in ../detect/. */
enum nw_kind {
	NW_KIND_STALL,		/* its own NMIs find that the CPU takes no interrupts */
	NW_KIND_STORM,		/* it does nothing but take interrupts */
	NW_KIND_HOG,		/* it takes interrupts, but stays in the kernel unscheduled */
	NW_KIND_NOSCHED,	/* the same for less time, while the scheduler is due */
	NW_KIND_SILENCE,	/* its buddy hears nothing from it, not even an NMI */
	NW_KINDS,
	/* A task does not wake. That is no CPU's incident, and has ../hung/ to itself. */
	NW_KIND_HUNG = NW_KINDS,
};

/* A hog that does schedule is a loop; see ../detect/loop.h. */
enum nw_loop_kind {
	NW_LOOP_NONE,
	NW_LOOP_READER,		/* a task stays in one RCU read-side section */
	NW_LOOP_SOFTIRQ,	/* a softirq's callback keeps coming back */
};

/*
 * An incident moves down this list, skipping some, until it is closed. Only a storm that the
 * heartbeat has opened is confirmed before it is tracked: until then it gets no NMI.
 */
enum nw_state {
	NW_CLOSED,
	NW_OPEN,	/* it has been seen once; most get no further */
	NW_TRACKED,	/* it goes on, so its samples and counts are kept */
	NW_CONFIRMED,	/* it has lasted long enough to matter */
	NW_WARNED,	/* a line says that the CPU is not responding */
	NW_REPORTED,	/* it has a report, but as no lockup */
	NW_LOCKUP,	/* it has a report as a hard lockup */
};

/* An incident remembers the states that it has passed through, because each is due its own end. */
static inline unsigned int nw_pass(unsigned int passed, enum nw_state state)
{
	return passed | 1U << state;
}

static inline bool nw_has_passed(unsigned int passed, enum nw_state state)
{
	return passed & 1U << state;
}

/* The furthest is the present one. */
static inline enum nw_state nw_state_in(unsigned int passed)
{
	return passed ? 31 - __builtin_clz(passed) : NW_CLOSED;
}

struct nw_incident {
	enum nw_kind kind;
	enum nw_loop_kind loop;
	u64 callback;			/* of a softirq loop, once it is reported; else zero */
	unsigned int cpu;
	unsigned int passed;		/* see nw_pass() */
	u32 tid;
	char comm[NW_COMM_LEN];
	u64 start_ns;			/* when it was first seen */
	u64 real_ns;			/* the same by the wall clock */
	u64 lead_ns;			/* how much earlier it may have begun */
	struct nw_length length;
	bool excused;			/* at some time its code said that it was fine */
	bool suspect;			/* it gets fast pulses even before it is confirmed */
	bool pinned;			/* it holds a reference to the module */
	u64 excused_ns;			/* its length when it was last excused */
	u64 reported_ns;		/* when its latest report was posted */
	u64 remind_ns;			/* the length at which a lockup is due a reminder */
	struct nw_named_set counters;	/* those of the knob */
	struct nmiwatch_counts counts;	/* theirs, since it was tracked; no span if none */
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

/* What its pulses saw. A silence has no prelude, and stacks that were read from memory. */
struct nw_samples {
	struct nw_prelude prelude;
	struct nw_profile profile;
};

/* A stall that has a report for neither being a lockup nor having an excuse. */
static inline bool nw_is_early(const struct nw_incident *incident)
{
	return incident->kind == NW_KIND_STALL && !incident->excused &&
	       nw_state_in(incident->passed) == NW_REPORTED;
}

static inline bool nw_is_masked(const struct nw_incident *incident)
{
	return incident->kind != NW_KIND_HOG && incident->kind != NW_KIND_STORM &&
	       incident->kind != NW_KIND_NOSCHED;
}

static inline bool nw_is_lockup(const struct nw_incident *incident)
{
	return nw_has_passed(incident->passed, NW_LOCKUP);
}

/* Users know a lockup as a kind of its own. */
static inline const char *nw_kind_name(enum nw_kind kind, bool lockup)
{
	static const char *const names[] = {
		[NW_KIND_STALL] = "stall",
		[NW_KIND_STORM] = "storm",
		[NW_KIND_HOG] = "hog",
		[NW_KIND_NOSCHED] = "nosched",
		[NW_KIND_SILENCE] = "silence",
		[NW_KIND_HUNG] = "hung",
	};

	return lockup ? "lockup" : names[kind];
}

static inline unsigned int nw_nr_counts(const struct nw_incident *incident)
{
	return incident->counts.span_ns ? incident->counters.set.count : 0;
}

static inline u64 nw_unexcused_ns(const struct nw_incident *incident)
{
	return incident->length.ns - incident->excused_ns;
}

/* How much longer than its length it may have been. */
static inline u64 nw_uncertainty_ns(const struct nw_incident *incident)
{
	return incident->lead_ns + incident->length.last_ns - incident->start_ns -
	       incident->length.ns;
}

#endif
