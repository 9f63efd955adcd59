// SPDX-License-Identifier: GPL-2.0
/* The verdicts that follow a report: on another cause, after a second analysis, on a hand-over. */
#include "kselftest_harness.h"
#include "smp/machine.h"

#define LATER(cpu) "later verdict on cpu " #cpu "\nnmiwatch: likely cause: "

static void get_stuck(unsigned int cpu, unsigned int leaf)
{
	this_cpu = cpu;
	begin(NW_KIND_STALL, leaf, XMIT);
}

/* Every CPU is stuck, and locks up. */
static void report_all(void)
{
	clock_ns += THRESH_NS;
	for_each_possible_cpu(this_cpu)
		post_report(NW_KIND_STALL, NW_LOCKUP);
	this_cpu = 0;
	drain();
}

static void drain_after(u64 ns)
{
	clock_ns += ns;
	for_each_possible_cpu(this_cpu)
		take_nmi();
	this_cpu = 0;
	drain();
}

TEST(a_folded_cpu_gets_a_verdict_only_if_it_is_stuck_for_another_cause)
{
	boot(4);
	get_stuck(0, SLOWPATH);
	get_stuck(1, POLL);
	get_stuck(2, OTHERS);
	get_stuck(3, SLOWPATH);
	report_all();
	EXPECT_EQ(count_lines("hard LOCKUP"), 1);
	EXPECT_EQ(count_lines("later verdict on"), 1);
	EXPECT_EQ(count_lines(LATER(2) "other_5 on cpu 2, "), 1);
	EXPECT_EQ(count_lines("nmiwatch: evidence: "), 2);
}

TEST(but_only_the_first_few_of_many_causes_do)
{
	boot(100);
	for (unsigned int cpu = 0; cpu < 100; cpu++)
		get_stuck(cpu, OTHERS + cpu);
	report_all();
	EXPECT_EQ(count_lines("later verdict on"), 4);
	EXPECT_LE(strlen(output) + count_lines("\n") * strlen("<2>[12345.123456][T12345] "), 8192);
}

/* The waiter is CPU 0. Nothing shows whether CPU 1 holds its lock. */
static void report_without_a_tie(void)
{
	boot(2);
	get_stuck(0, SLOWPATH);
	get_stuck(1, POLL);
	*outlook() = (struct nw_outlook) {};
	report_all();
}

/* Returns how many verdicts name CPU 1, whose tie shows only after @misses more analyses. */
static int verdicts_after(int misses)
{
	report_without_a_tie();
	while (misses--)
		drain_after(THRESH_NS);
	this_cpu = 1;
	outlook()->writes[0] = (struct nw_write) { LOCK(0), address_of(POLL), 4, NW_WRITE_UNLOCK };
	outlook()->nr_writes = 1;
	drain_after(THRESH_NS);
	drain_after(THRESH_NS);
	return count_lines(LATER(0) "acme_poll on cpu 1, which holds the lock\n");
}

TEST(a_holder_that_a_later_look_finds_gets_a_verdict)
{
	EXPECT_EQ(verdicts_after(0), 1);
	EXPECT_EQ(count_lines("cause not found"), 1);
}

TEST(also_if_the_first_few_miss_it)
{
	EXPECT_EQ(verdicts_after(3), 1);
}

TEST(but_the_tries_come_to_an_end)
{
	EXPECT_EQ(verdicts_after(8), 0);
}

/* CPU 1 leaves its loop, and the waiter gets through this much later. */
static void get_through_after(u64 ns)
{
	report_without_a_tie();
	drain_after(THRESH_NS);
	this_cpu = 1;
	leave_loop();
	clock_ns += ns;
	this_cpu = 0;
	end(NW_KIND_STALL);
	drain();
	drain_after(THRESH_NS);
}

TEST(a_hand_over_that_is_seen_is_proof)
{
	get_through_after(MS);
	EXPECT_EQ(count_lines(LATER(0) "acme_poll on cpu 1, "), 1);
	EXPECT_EQ(count_lines("holds the lock\nnmiwatch: evidence: proven"), 1);
}

TEST(a_suspect_that_left_its_loop_earlier_has_handed_nothing_over)
{
	get_through_after(2 * PERIOD_NS);
	EXPECT_EQ(count_lines("holds the lock\nnmiwatch: evidence: proven"), 0);
	EXPECT_EQ(count_lines(LATER(0)), 0);
}

TEST_HARNESS_MAIN
