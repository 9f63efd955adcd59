// SPDX-License-Identifier: GPL-2.0
#include "watchdog/detect/lockup_clock.h"
#include "watchdog/detect/storm_state.h"
#include "kselftest_harness.h"

#define MS 1000000ULL

#define MASKED		((struct nw_facts) {})
#define UNMASKED	((struct nw_facts) { .irqs_on = true })
#define SILENT		((struct nw_facts) { .unproven = true })
#define PREEMPTED	((struct nw_facts) { .preempted = true })
#define TOUCHED		((struct nw_facts) { .touched = true })

/* The verdict on @ns of such facts. */
static enum nw_verdict judge(const struct nw_limits *limits, u64 ns, struct nw_facts facts)
{
	struct nw_clocks clocks = {};

	for (int look = 1; look < NW_MIN_HARD_LOOKS; look++)
		nw_clocks_run(&clocks, limits, NW_CONFIRMED, facts, 0);
	nw_clocks_run(&clocks, limits, NW_CONFIRMED, facts, ns);
	return nw_verdict(&clocks, limits, ns, facts.touched ? 0 : ns);
}

#define judge_stall(limits, ns)		judge(limits, ns, MASKED)
#define judge_silence(limits, ns)	judge(limits, ns, SILENT)

/* A stall that begins at time zero and is first seen at @first_ns. Returns when it is reported. */
static u64 reported_at(const struct nw_limits *limits, u64 first_ns)
{
	u64 now = first_ns, step_ns = limits->period_ns;
	struct nw_length length = { .last_ns = now };

	for (int pulses = 1; !judge_stall(limits, length.ns); pulses++) {
		/* A counter's new period holds from the overflow after next. */
		if (pulses > 2)
			step_ns = nw_fast_period_ns(limits);
		now += step_ns;
		nw_length_advance(&length, limits->period_ns, now);
	}
	return now;
}

TEST(every_threshold_is_reported_within_a_tenth_more)
{
	for (u32 ms = 20; ms <= 60000; ms += 1 + ms / 7) {
		struct nw_limits limits = nw_make_limits(ms, 200, false, 0);

		EXPECT_GE(reported_at(&limits, 0), ms * MS);
		EXPECT_LE(reported_at(&limits, limits.period_ns * 3 / 2), ms * MS * 11 / 10);
	}
}

TEST(a_pause_adds_only_a_few_periods)
{
	struct nw_limits limits = nw_make_limits(1000, 200, true, 0);
	struct nw_length length = { .last_ns = 5 * MS };

	nw_length_advance(&length, limits.period_ns, 3600000 * MS);
	EXPECT_EQ(length.ns, 3 * limits.period_ns);
	EXPECT_EQ(judge_stall(&limits, length.ns), NW_VERDICT_NONE);
}

TEST(a_few_looks_with_pauses_between_them_are_no_lockup)
{
	struct nw_limits limits = nw_make_limits(20, 200, true, 0);
	struct nw_clocks clocks = {};

	for (int section = 0; section < 3; section++) {
		for (int look = 0; look < 7; look++)
			nw_clocks_run(&clocks, &limits, NW_CONFIRMED, MASKED, 9 * MS);
		EXPECT_LT(nw_verdict(&clocks, &limits, 63 * MS, 63 * MS), NW_VERDICT_LOCKUP);
		nw_clocks_run(&clocks, &limits, NW_CONFIRMED, UNMASKED, MS);
	}
}

TEST(a_clock_that_steps_back_adds_nothing)
{
	struct nw_limits limits = nw_make_limits(1000, 200, false, 0);
	struct nw_length length = { .last_ns = 100 };

	nw_length_advance(&length, limits.period_ns, 90);
	nw_length_advance(&length, limits.period_ns, 110);
	EXPECT_EQ(length.ns, 10);
}

TEST(the_panic_can_come_later_than_the_report_but_not_sooner)
{
	struct nw_limits later = nw_make_limits(100, 200, true, 500);
	struct nw_limits sooner = nw_make_limits(100, 200, true, 50);
	struct nw_limits never = nw_make_limits(100, 200, false, 500);

	EXPECT_EQ(judge_stall(&later, 499 * MS), NW_VERDICT_LOCKUP);
	EXPECT_EQ(judge_stall(&later, 500 * MS), NW_VERDICT_PANIC);
	EXPECT_EQ(judge_stall(&sooner, 99 * MS), NW_VERDICT_NONE);
	EXPECT_EQ(judge_stall(&sooner, 100 * MS), NW_VERDICT_PANIC);
	EXPECT_EQ(judge_stall(&never, 9000 * MS), NW_VERDICT_LOCKUP);
}

TEST(silence_is_a_lockup_only_after_the_threshold_and_10_s)
{
	struct nw_limits low = nw_make_limits(100, 200, true, 0);
	struct nw_limits high = nw_make_limits(20000, 200, false, 0);

	EXPECT_EQ(judge_silence(&low, 99 * MS), NW_VERDICT_NONE);
	EXPECT_EQ(judge_silence(&low, 9999 * MS), NW_VERDICT_SILENT);
	EXPECT_EQ(judge_silence(&low, 10000 * MS), NW_VERDICT_PANIC);
	EXPECT_EQ(judge_silence(&high, 19999 * MS), NW_VERDICT_NONE);
	EXPECT_EQ(judge_silence(&high, 20000 * MS), NW_VERDICT_LOCKUP);
}

TEST(a_vcpu_that_its_host_does_not_run_is_logged_but_never_a_lockup)
{
	struct nw_limits limits = nw_make_limits(100, 200, true, 0);

	EXPECT_EQ(judge(&limits, 3600000 * MS, PREEMPTED), NW_VERDICT_SILENT);
}

TEST(an_excuse_spares_a_report_for_six_thresholds_and_the_panic_for_good)
{
	struct nw_limits limits = nw_make_limits(100, 200, true, 0);

	EXPECT_EQ(judge(&limits, 599 * MS, TOUCHED), NW_VERDICT_NONE);
	EXPECT_EQ(judge(&limits, 600 * MS, TOUCHED), NW_VERDICT_OVERLONG);
	EXPECT_EQ(judge(&limits, 3600000 * MS, TOUCHED), NW_VERDICT_OVERLONG);
}

TEST(a_threshold_of_zero_finds_nothing)
{
	struct nw_limits off = nw_make_limits(0, 200, true, 0);

	EXPECT_EQ(judge_stall(&off, ~0ULL), NW_VERDICT_NONE);
	EXPECT_EQ(judge_silence(&off, ~0ULL), NW_VERDICT_NONE);
}

TEST(the_period_serves_the_finer_of_the_two_thresholds)
{
	EXPECT_EQ(nw_make_limits(10000, 200, false, 0).period_ns, 50 * MS);
	EXPECT_EQ(nw_make_limits(10000, 0, false, 0).period_ns, 500 * MS);
	EXPECT_EQ(nw_make_limits(100, 200, false, 0).period_ns, 5 * MS);
}

TEST(a_storm_takes_nine_tenths_of_the_stall_threshold)
{
	struct nw_limits limits = nw_make_limits(10000, 200, false, 0);

	EXPECT_EQ(nw_storm_state(&limits, 199 * MS, 200, 200), NW_STORM_MAYBE);
	EXPECT_EQ(nw_storm_state(&limits, 200 * MS, 200, 180), NW_STORM_YES);
	EXPECT_EQ(nw_storm_state(&limits, 200 * MS, 200, 179), NW_STORM_MAYBE);
	EXPECT_EQ(nw_storm_state(&limits, 400 * MS, 400, 359), NW_STORM_NO);
	EXPECT_EQ(nw_storm_state(&limits, 200 * MS, 4, 4), NW_STORM_MAYBE);
}

TEST(a_lockup_of_a_day_gets_six_reminders)
{
	int count = 0;

	for (u64 at = nw_next_reminder_ns(1000 * MS); at < 86400000 * MS;
	     at = nw_next_reminder_ns(at))
		count++;
	EXPECT_EQ(count, 6);
}

TEST(masked_sections_with_interrupts_on_between_them_do_not_add_up)
{
	struct nw_limits limits = nw_make_limits(100, 0, true, 0);
	struct nw_clocks clocks = {};

	for (u64 ns = 0; ns < 9900 * MS; ns += 100 * MS) {
		nw_clocks_run(&clocks, &limits, NW_CONFIRMED, MASKED, 99 * MS);
		ASSERT_LT(nw_verdict(&clocks, &limits, ns + 99 * MS, ns + 99 * MS),
			  NW_VERDICT_LOCKUP);
		nw_clocks_run(&clocks, &limits, NW_CONFIRMED, UNMASKED, MS);
	}
	/* But ten seconds without an interrupt are a lockup. */
	nw_clocks_run(&clocks, &limits, NW_CONFIRMED, UNMASKED, 100 * MS);
	EXPECT_EQ(nw_verdict(&clocks, &limits, 10000 * MS, 10000 * MS), NW_VERDICT_PANIC);
}

TEST_HARNESS_MAIN
