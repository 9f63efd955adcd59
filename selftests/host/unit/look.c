// SPDX-License-Identifier: GPL-2.0
/* What a look finds in compiled code that spins, and whose loop several looks take it to be. */
#include "analysis/loops.h"
#include "kselftest_harness.h"
#include "spinner.h"

/* Instructions: enough to get stuck, and to go round any of the inner loops twice. */
#define WAY_IN	100
#define LAPS	16

/* The owner has to be right after each of the last few. */
#define LOOKS		16
#define LAST_LOOKS	4

FIXTURE(code) {};

FIXTURE_VARIANT(code) {
	const char *build;
};

FIXTURE_VARIANT_ADD(code, x86_o1) { "x86-O1" };
FIXTURE_VARIANT_ADD(code, x86_o2) { "x86-O2" };
FIXTURE_VARIANT_ADD(code, x86_os) { "x86-Os" };
FIXTURE_VARIANT_ADD(code, arm64_o1) { "arm64-O1" };
FIXTURE_VARIANT_ADD(code, arm64_o2) { "arm64-O2" };
FIXTURE_VARIANT_ADD(code, arm64_os) { "arm64-Os" };

FIXTURE_SETUP(code)
{
}

FIXTURE_TEARDOWN(code)
{
}

static const struct nw_look *look;

/* For a loop: gets stuck, and then looks at each instruction in turn. */
static bool look_at_next(bool unwinds)
{
	static unsigned int count;

	run(count ? 1 : WAY_IN);
	look = look_at_it(unwinds);
	return count++ < LAPS;
}

static const struct nw_write *write_to(const void *word)
{
	for (unsigned int i = 0; i < look->outlook.nr_writes; i++) {
		if (look->outlook.writes[i].address == (u64)word)
			return &look->outlook.writes[i];
	}
	return NULL;
}

static bool has_write(const void *word, enum nw_write_kind kind, const char *function)
{
	const struct nw_write *write = write_to(word);

	return write && write->kind == kind && nw_is_in(symbol(function), write->function);
}

TEST_F(code, the_polled_word_is_found)
{
	start(variant->build, "acme_flush");
	while (look_at_next(false)) {
		ASSERT_EQ(look->nr_levels, 3);
		ASSERT_EQ(look->levels[0].exit, NW_EXIT_CHANGE);
		ASSERT_EQ(look->levels[0].polls[0].address, (u64)&acme->ready);
		ASSERT_EQ(look->levels[0].polls[0].size, sizeof(acme->ready));
		ASSERT_EQ(look->levels[0].polls[0].kind, NW_POLL_WORD);
		ASSERT_EQ(look->levels[0].polls[1].address, 0);
		ASSERT_EQ(look->levels[1].exit, NW_EXIT_NO_LOOP);
	}
}

TEST_F(code, a_loop_that_reads_more_words_than_are_kept_is_not_taken_to_wait_for_just_those)
{
	start(variant->build, "acme_wait_for_any");
	while (look_at_next(false))
		ASSERT_EQ(look->levels[0].exit, NW_EXIT_UNKNOWN);
}

TEST_F(code, an_odd_seqcount_is_told_from_another_word)
{
	start(variant->build, "acme_read");
	acme->sequence = 7;
	while (look_at_next(false)) {
		ASSERT_EQ(look->levels[0].polls[0].address, (u64)&acme->sequence);
		ASSERT_EQ(look->levels[0].polls[0].kind, NW_POLL_SEQUENCE);
	}
}

TEST_F(code, a_store_and_an_unlock_ahead_are_found_but_not_that_of_a_lock_yet_to_be_taken)
{
	start(variant->build, "acme_flush");
	while (look_at_next(false)) {
		ASSERT_TRUE(look->outlook.whole);
		ASSERT_TRUE(has_write(&acme->done, NW_WRITE_CHANGE, "acme_reset"));
		ASSERT_TRUE(has_write(&acme->lock, NW_WRITE_UNLOCK, "acme_flush"));
		ASSERT_TRUE(has_write(&acme->laps, NW_WRITE_CHANGE, "acme_flush"));
		ASSERT_FALSE(write_to(&acme->other_lock));
	}
}

TEST_F(code, a_waiter_holds_the_outer_lock_and_not_the_one_that_it_waits_for)
{
	start(variant->build, "acme_nest");
	acme->other_lock = 1;
	while (look_at_next(false)) {
		ASSERT_EQ(look->outlook.lock, (u64)&acme->other_lock);
		ASSERT_TRUE(has_write(&acme->lock, NW_WRITE_UNLOCK, "acme_nest"));
		ASSERT_FALSE(write_to(&acme->other_lock));
	}
}

TEST_F(code, the_return_addresses_are_found_without_an_unwinder)
{
	start(variant->build, "acme_flush");
	while (look_at_next(true)) {
		ASSERT_EQ(look->context.nr_callers, 3);
		for (unsigned int i = 0; i < 3; i++)
			ASSERT_EQ(look->context.callers[i], returns[2 - i]);
	}
}

TEST_F(code, an_endless_loop_has_the_lock_that_it_took_but_not_one_that_it_dropped)
{
	start(variant->build, "acme_lock_forever");
	while (look_at_next(false)) {
		ASSERT_TRUE(look->outlook.endless);
		ASSERT_TRUE(has_write(&acme->lock, NW_WRITE_TAKEN, "acme_lock_forever"));
		ASSERT_FALSE(write_to(&acme->other_lock));
	}
}

static struct nw_owner owner;

/* Every look finds it in @callee, as nearly all would, and each at another instruction. */
static bool is_owner(const char *function, const char *callee, enum nw_owner_evidence evidence)
{
	struct nw_loops loops = {};

	for (u64 now = 1; now <= LOOKS; now++) {
		do
			run(WAY_IN + 1);
		while (!is_running(callee));
		look = look_at_it(false);
		nw_loops_add_look(&loops, look->levels, look->nr_levels, now);
		nw_find_owner(&loops, now, &owner);
		if (now > LOOKS - LAST_LOOKS &&
		    (owner.functions[0] != symbol(function).start || owner.evidence != evidence))
			return false;
	}
	return true;
}

TEST_F(code, a_callee_whose_counter_starts_again_returns_so_its_caller_owns_the_loop)
{
	start(variant->build, "acme_retry_counted");
	acme->delay = 150;
	EXPECT_TRUE(is_owner("acme_retry_counted", "acme_count", NW_OWNER_GOES_ROUND));
}

TEST_F(code, so_does_one_whose_deadline_moves)
{
	start(variant->build, "acme_retry_timed");
	acme->delay = 3 * WAY_IN / JIFFY_INSNS;
	EXPECT_TRUE(is_owner("acme_retry_timed", "acme_pause", NW_OWNER_GOES_ROUND));
}

TEST_F(code, a_callee_that_counts_on_far_from_its_bound_owns_the_loop)
{
	start(variant->build, "acme_retry_counted");
	acme->delay = 1 << 30;
	EXPECT_TRUE(is_owner("acme_count", "acme_count", NW_OWNER_COUNTS));
}

TEST_F(code, so_does_one_whose_deadline_stays)
{
	start(variant->build, "acme_retry_timed");
	acme->delay = 1 << 30;
	EXPECT_TRUE(is_owner("acme_pause", "acme_pause", NW_OWNER_UNCHANGED));
}

TEST_F(code, one_that_is_near_its_bound_may_just_be_slow_so_both_are_named)
{
	start(variant->build, "acme_retry_counted");
	acme->delay = LOOKS * WAY_IN * 2 / 3;
	EXPECT_TRUE(is_owner("acme_count", "acme_count", NW_OWNER_OPEN));
	EXPECT_EQ(owner.functions[1], symbol("acme_retry_counted").start);
}

TEST_F(code, an_ordinary_loop_round_a_callee_that_is_stuck_is_not_the_owner)
{
	start(variant->build, "acme_forever_for_each");
	acme->delay = 8;
	EXPECT_TRUE(is_owner("acme_forever", "acme_forever", NW_OWNER_ENDLESS));

	start(variant->build, "acme_wait_for_each");
	acme->delay = 8;
	EXPECT_TRUE(is_owner("acme_wait", "acme_wait", NW_OWNER_UNCHANGED));
	EXPECT_TRUE(owner.polls_ram);
}

TEST_F(code, an_owner_outlasts_a_look_at_something_else)
{
	static const struct nw_level stray = { .parts[0] = { 0x1000, 0x10 } };
	struct nw_loops loops = {};
	struct nw_owner kept = {};

	start(variant->build, "acme_retry_counted");
	acme->delay = 150;
	for (u64 now = 1; now <= LOOKS + 3; now++) {
		do
			run(WAY_IN + 1);
		while (!is_running("acme_count"));
		look = look_at_it(false);
		if (now == LOOKS + 1)
			nw_loops_add_look(&loops, &stray, 1, now);
		else
			nw_loops_add_look(&loops, look->levels, look->nr_levels, now);
		nw_find_owner(&loops, now, &owner);
		if (nw_replaces_owner(&loops, &kept, &owner, now))
			kept = owner;
	}
	EXPECT_EQ(owner.evidence, NW_OWNER_NONE);
	EXPECT_EQ(kept.functions[0], symbol("acme_retry_counted").start);
}

TEST_F(code, a_caller_that_has_counted_no_lap_clears_itself)
{
	start(variant->build, "acme_wait_for_any_of_each");
	acme->delay = 8;
	EXPECT_TRUE(is_owner("acme_wait_for_any", "acme_wait_for_any", NW_OWNER_CALLER_STILL));
}

TEST_HARNESS_MAIN
