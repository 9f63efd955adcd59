/* SPDX-License-Identifier: GPL-2.0 */
/* When a stall is a lockup. Plain functions of their inputs, also compiled on the host. */
#ifndef NW_DETECT_H
#define NW_DETECT_H

#include <linux/types.h>

/**
 * struct nw_limits - the knobs, as they stand for one CPU at one moment
 * @thresh_ns: a stall this long is a lockup; zero if the CPU is not watched
 * @panic_ns: a lockup this long panics; zero for never
 * @stall_ns: a stall this long is logged, and a storm; zero for neither
 * @period_ns: between pulses at rest; never zero
 */
struct nw_limits {
	u64 thresh_ns;
	u64 panic_ns;
	u64 stall_ns;
	u64 period_ns;
};

/**
 * struct nw_witness - a clock that only runs while someone is looking
 * @last_ns: the time of the last look
 * @seen_ns: the time that has been witnessed
 */
struct nw_witness {
	u64 last_ns;
	u64 seen_ns;
};

/* In rising order. */
enum nw_verdict {
	NW_VERDICT_NONE,
	/* For a threshold it has neither taken an interrupt nor been proven stuck. */
	NW_VERDICT_SILENT,
	/* It is excused, but has gone on for too long to pass without a report. */
	NW_VERDICT_OVERLONG,
	NW_VERDICT_LOCKUP,
	NW_VERDICT_PANIC,
};

/* What is known of the time between two looks at a CPU that took no interrupt in it. */
enum nw_evidence {
	/* Its code said that this is fine. */
	NW_EVIDENCE_EXCUSED,
	/* Its hypervisor says that it was not running. */
	NW_EVIDENCE_ABSENT,
	/* A healthy machine can look like this, but not for long. */
	NW_EVIDENCE_DOUBTFUL,
	/* Likewise, and interrupts were on: the masked section that was proven has ended. */
	NW_EVIDENCE_UNMASKED,
	NW_EVIDENCE_PROVEN,
};

/**
 * struct nw_trial - the case against one stall or silence; all zeros at its start
 * @total_ns: all of it that was witnessed
 * @unexcused_ns: the part since it was last excused
 * @present_ns: the part of that in which it may have been running
 * @proven_ns: the part of that which is beyond doubt, since interrupts were last found on
 * @gapless_ns: @present_ns since then, with no look counted for more than a hurried period
 * @period_ns: of the limits at the last look
 * @excused: at some time it was
 * @told: a bit for each verdict that has been announced
 */
struct nw_trial {
	u64 total_ns;
	u64 unexcused_ns;
	u64 present_ns;
	u64 proven_ns;
	u64 gapless_ns;
	u64 period_ns;
	bool excused;
	unsigned int told;
};

static inline bool nw_was_told(unsigned int told, enum nw_verdict verdict)
{
	return told & 1U << verdict;
}

enum nw_weather {
	NW_WEATHER_CALM,
	NW_WEATHER_UNSETTLED,
	NW_WEATHER_STORM,
};

/* Context: Any, for all of these. */
struct nw_limits nw_make_limits(u32 thresh_ms, u32 stall_ms, bool panic, u32 panic_thresh_ms);
u64 nw_stall_period_ns(const struct nw_limits *limits);
void nw_witness_start(struct nw_witness *witness, u64 now);
u64 nw_witness_look(struct nw_witness *witness, const struct nw_limits *limits, u64 now);
void nw_trial_hear(struct nw_trial *trial, const struct nw_limits *limits, u64 step_ns,
		   enum nw_evidence evidence);
void nw_trial_restart(struct nw_trial *trial);
enum nw_verdict nw_trial_verdict(const struct nw_trial *trial, const struct nw_limits *limits);
bool nw_trial_is_news(const struct nw_trial *trial, enum nw_verdict verdict);
void nw_trial_tell(struct nw_trial *trial, enum nw_verdict verdict);
unsigned int nw_trial_close(struct nw_trial *trial);
enum nw_weather nw_judge_storm(const struct nw_limits *limits, u64 seen_ns, u32 samples, u32 hits);
u64 nw_hog_thresh_ns(const struct nw_limits *limits);
u64 nw_overlong_ns(const struct nw_limits *limits);
u64 nw_next_reminder_ns(u64 seen_ns);

#endif
