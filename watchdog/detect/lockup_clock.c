// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/time64.h>

#include "lockup_clock.h"

/* Up to two periods pass before a stall is seen, which keeps a report within 1.1 thresholds. */
#define PULSES_PER_THRESHOLD	20
#define PULSES_PER_STALL	4
#define UNWATCHED_PERIOD_NS	(50 * NSEC_PER_MSEC)

/* The most that one gap adds: the VM may have been paused, or a debugger attached. */
#define MAX_GAP_PERIODS		3

/* A host can leave a healthy vCPU waiting for seconds. */
#define MIN_DOUBTFUL_LOCKUP_NS	(10ULL * NSEC_PER_SEC)

#define OVERLONG_THRESHOLDS	6

#define MIN_STORM_SAMPLES	16
#define FIRST_REMINDER_NS	(10ULL * NSEC_PER_SEC)
#define REMINDER_FACTOR		6

struct nw_limits nw_make_limits(u32 thresh_ms, u32 stall_ms, bool panic, u32 panic_thresh_ms)
{
	struct nw_limits limits = { .period_ns = UNWATCHED_PERIOD_NS };

	if (!thresh_ms)
		return limits;
	limits.thresh_ns = (u64)thresh_ms * NSEC_PER_MSEC;
	limits.period_ns = limits.thresh_ns / PULSES_PER_THRESHOLD;
	limits.stall_ns = (u64)stall_ms * NSEC_PER_MSEC;
	if (stall_ms)
		limits.period_ns = min(limits.period_ns, limits.stall_ns / PULSES_PER_STALL);
	if (panic)
		limits.panic_ns = (u64)max(thresh_ms, panic_thresh_ms) * NSEC_PER_MSEC;
	return limits;
}

/* Between the pulses of a CPU that is in a stall. */
u64 nw_stall_period_ns(const struct nw_limits *limits)
{
	return min_t(u64, NSEC_PER_MSEC, limits->period_ns / 2);
}

void nw_witness_start(struct nw_witness *witness, u64 now)
{
	witness->last_ns = now;
	witness->seen_ns = 0;
}

/* Returns the time that this adds. */
u64 nw_witness_look(struct nw_witness *witness, const struct nw_limits *limits, u64 now)
{
	u64 step_ns;

	if (now <= witness->last_ns)
		return 0;
	step_ns = min(now - witness->last_ns, MAX_GAP_PERIODS * limits->period_ns);
	witness->seen_ns += step_ns;
	witness->last_ns = now;
	return step_ns;
}

void nw_trial_hear(struct nw_trial *trial, const struct nw_limits *limits, u64 step_ns,
		   enum nw_evidence evidence)
{
	/* What was a short gap under the old limits may be a whole threshold under these. */
	if (limits->period_ns < trial->period_ns) {
		trial->present_ns = trial->gapless_ns;
		trial->proven_ns = min(trial->proven_ns, trial->gapless_ns);
	}
	trial->period_ns = limits->period_ns;
	trial->total_ns += step_ns;

	if (evidence == NW_EVIDENCE_EXCUSED) {
		trial->excused = true;
		trial->unexcused_ns = 0;
		trial->present_ns = 0;
		trial->proven_ns = 0;
		trial->gapless_ns = 0;
		return;
	}
	trial->unexcused_ns += step_ns;
	if (evidence == NW_EVIDENCE_ABSENT)
		return;
	trial->present_ns += step_ns;
	trial->gapless_ns += min(step_ns, nw_stall_period_ns(limits));
	if (evidence == NW_EVIDENCE_PROVEN) {
		trial->proven_ns += step_ns;
	} else if (evidence == NW_EVIDENCE_UNMASKED &&
		   !nw_was_told(trial->told, NW_VERDICT_LOCKUP)) {
		trial->proven_ns = 0;
		trial->gapless_ns = 0;
	}
}

/* The CPU has given a sign of life, but what was announced has yet to be ended. */
void nw_trial_restart(struct nw_trial *trial)
{
	*trial = (struct nw_trial) { .told = trial->told };
}

/* @limits are those of the latest nw_trial_hear(). */
enum nw_verdict nw_trial_verdict(const struct nw_trial *trial, const struct nw_limits *limits)
{
	if (!limits->thresh_ns)
		return NW_VERDICT_NONE;
	if (trial->proven_ns >= limits->thresh_ns ||
	    trial->present_ns >= max(limits->thresh_ns, MIN_DOUBTFUL_LOCKUP_NS))
		return limits->panic_ns && trial->present_ns >= limits->panic_ns ?
		       NW_VERDICT_PANIC : NW_VERDICT_LOCKUP;
	if (trial->excused && trial->total_ns >= nw_overlong_ns(limits))
		return NW_VERDICT_OVERLONG;
	return trial->unexcused_ns >= limits->thresh_ns ? NW_VERDICT_SILENT : NW_VERDICT_NONE;
}

/* A panic is announced by the lockup's report. */
static enum nw_verdict announcement(enum nw_verdict verdict)
{
	return verdict == NW_VERDICT_PANIC ? NW_VERDICT_LOCKUP : verdict;
}

/* Whether @verdict is worse than all that were announced. */
bool nw_trial_is_news(const struct nw_trial *trial, enum nw_verdict verdict)
{
	return verdict && trial->told < 1U << announcement(verdict);
}

void nw_trial_tell(struct nw_trial *trial, enum nw_verdict verdict)
{
	trial->told |= 1U << announcement(verdict);
}

/* Returns what was announced, each of which is now due an end. */
unsigned int nw_trial_close(struct nw_trial *trial)
{
	unsigned int told = trial->told;

	*trial = (struct nw_trial) {};
	return told;
}

/* For a CPU that has not scheduled for @seen_ns, with @hits of its @samples in interrupts. */
enum nw_weather nw_judge_storm(const struct nw_limits *limits, u64 seen_ns, u32 samples, u32 hits)
{
	u64 misses = samples - hits;

	if (!limits->stall_ns || misses * 4 > max_t(u32, samples, MIN_STORM_SAMPLES))
		return NW_WEATHER_CALM;
	if (seen_ns < limits->stall_ns || samples < MIN_STORM_SAMPLES)
		return NW_WEATHER_UNSETTLED;
	if (misses * 10 <= samples)
		return NW_WEATHER_STORM;
	return seen_ns < 2 * limits->stall_ns ? NW_WEATHER_UNSETTLED : NW_WEATHER_CALM;
}

/* As the kernel has it for a soft lockup. */
u64 nw_hog_thresh_ns(const struct nw_limits *limits)
{
	return 2 * limits->thresh_ns;
}

/* The length at which no excuse spares a report. */
u64 nw_overlong_ns(const struct nw_limits *limits)
{
	return OVERLONG_THRESHOLDS * limits->thresh_ns;
}

/* The length at which a lockup that was last mentioned at @seen_ns is mentioned again. */
u64 nw_next_reminder_ns(u64 seen_ns)
{
	return max(FIRST_REMINDER_NS, REMINDER_FACTOR * seen_ns);
}
