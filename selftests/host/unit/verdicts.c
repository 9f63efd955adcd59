// SPDX-License-Identifier: GPL-2.0
/* Who is blamed, and how surely, where the CPUs' code has not been looked at. */
#include "kselftest_harness.h"
#include "scene.h"

TEST(of_two_candidates_without_evidence_neither_is_accused)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	runs(RESET, POLL, 0);
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
	EXPECT_TRUE(says("possible holder: cpu 2,"));
}

TEST(the_only_other_busy_cpu_is_no_more_than_a_suspect)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("\nnmiwatch: evidence: unknown; suspects: acme_poll; to settle it: "));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
}

TEST(a_lock_is_not_said_to_be_left_locked_while_some_cpu_is_unwatched)
{
	waits(XMIT, LOCK(0), 0);
	some_unwatched = true;
	EXPECT_TRUE(says("nothing shows who holds the lock, and not every CPU is watched\n"));
}

TEST(nor_is_a_call_then_blamed_on_the_only_cpu_with_interrupts_off)
{
	runs(CALL, RESET, 0);
	runs(POLL, RESET, 0);
	some_unwatched = true;
	EXPECT_FALSE(says("likely"));
}

TEST(a_cpu_that_has_scheduled_since_the_wait_began_holds_nothing)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0))->node.live.free_ns = 10001 * MS;
	EXPECT_FALSE(says("holder"));
	EXPECT_TRUE(says("cause not found"));
}

TEST(an_oops_does_not_excuse_a_holder_that_has_the_address)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0));
	oopsed(&saved[MAX_CPUS]);
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
	EXPECT_TRUE(says("earlier, cpu 5,"));
}

TEST(between_an_oops_and_a_live_candidate_without_evidence_neither_is_accused)
{
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, 0);
	oopsed(NULL);
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("possible holder: dead, cpu 5,"));
}

TEST(a_cpu_that_calls_a_waiter_is_not_its_holder_for_that)
{
	waits(XMIT, LOCK(0), 0);
	runs(CALL, RESET, 0)->node.masked = false;
	EXPECT_FALSE(says("likely"));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
}

TEST(a_chain_is_followed_through_a_lock_and_a_call)
{
	waits(XMIT, LOCK(0), 0)->node.masked = false;
	runs(CALL, RESET, LOCK(0))->node.masked = false;
	runs(POLL, RESET, 0)->node.live.free_ns = 10001 * MS;
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2,"));
	EXPECT_TRUE(says("and so cannot answer; cpu 0 waits for it by way of cpu 1"));
}

TEST(a_call_is_not_blamed_on_one_of_two_causes_unless_the_other_came_much_later)
{
	runs(CALL, RESET, 0);
	runs(CALL, RESET, 0)->node.live.stuck_ns = 8000 * MS;
	runs(XMIT, RESET, 0)->node.live.stuck_ns = 4000 * MS;
	runs(POLL, RESET, 0);
	verdict();
	EXPECT_EQ(cpus[0].node.edge.to, &cpus[3].node);
	EXPECT_EQ(cpus[1].node.edge.to, NULL);
}

TEST(a_chain_of_locks_is_one_cause_for_a_caller_in_whatever_order)
{
	runs(CALL, RESET, 0)->node.live.free_ns = 10001 * MS;
	runs(POLL, RESET, LOCK(1));
	waits(RESET, LOCK(1), LOCK(0));
	waits(XMIT, LOCK(0), 0);
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
}

TEST(a_holder_that_calls_its_own_waiter_is_a_deadlock)
{
	waits(XMIT, LOCK(0), 0);
	runs(CALL, RESET, LOCK(0))->node.masked = false;
	EXPECT_TRUE(says("cause: acme_reset on cpu 1, in a deadlock with acme_xmit on cpu 0"));
}

TEST(a_cycle_without_addresses_is_unknown)
{
	waits(XMIT, LOCK(0), 0);
	waits(POLL, LOCK(1), 0);
	EXPECT_FALSE(says("deadlock"));
	EXPECT_EQ(verdict()->confidence, NW_UNKNOWN);
}

TEST(a_ring_of_three_is_one_deadlock)
{
	waits(XMIT, LOCK(0), LOCK(2));
	waits(POLL, LOCK(1), LOCK(0));
	waits(RESET, LOCK(2), LOCK(1));
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 1,"));
	EXPECT_TRUE(says("in a deadlock with acme_xmit on cpu 0 and acme_reset on cpu 2\n"));
}

static void waits_silently(unsigned int site)
{
	struct nw_stuck *s = waits(site, 0, 0);

	s->node.live.words = NULL;
	s->node.live.from_memory = true;
}

TEST(a_silent_waiter_may_have_just_taken_the_lock_so_no_bystander_is_blamed)
{
	waits_silently(XMIT);
	runs(POLL, RESET, 0);
	EXPECT_TRUE(says("cause not found: nothing proves who holds the lock"));
	EXPECT_TRUE(says("possible holder: cpu 1,"));
	EXPECT_TRUE(says("possible holder: cpu 0,"));
}

TEST(two_silent_waiters_prove_no_deadlock)
{
	waits_silently(XMIT);
	waits_silently(POLL);
	EXPECT_TRUE(says("cause not found: nothing proves who holds the lock"));
}

TEST(a_silent_waiter_does_not_hide_a_holder_that_has_the_address)
{
	waits_silently(XMIT);
	waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0));
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2,"));
}

TEST_HARNESS_MAIN
