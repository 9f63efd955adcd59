// SPDX-License-Identifier: GPL-2.0
/* From an incident to the two logs: what is kept of it, and what an NMI in between can do. */
#include "kselftest_harness.h"
#include "smp/machine.h"

#define MANY 100

static u64 add(enum nw_kind kind, unsigned int culprit)
{
	struct nw_incident incident = {
		.kind = kind, .passed = BIT(kind == NW_KIND_HOG ? NW_REPORTED : NW_LOCKUP),
	};
	static const struct nw_profile profile;
	struct nw_finding finding = {
		.length = 1, .confidence = NW_LIKELY, .culprit = address_of(culprit),
	};

	return nw_incident_log_add_lockup(&incident, &profile, &finding);
}

static struct nw_entry entry;

static bool is_kept(u64 id)
{
	return nw_incident_log_find(id, &entry);
}

static void report_on(unsigned int cpu, enum nw_kind kind, unsigned int leaf)
{
	this_cpu = cpu;
	begin(kind, leaf, XMIT);
	clock_ns += THRESH_NS;
	post_report(kind, kind == NW_KIND_HOG ? NW_REPORTED : NW_LOCKUP);
	drain();
}

TEST(the_victims_of_a_lockup_do_not_push_it_out)
{
	boot(MANY);
	report_on(0, NW_KIND_STALL, POLL);
	for (unsigned int cpu = 1; cpu < MANY; cpu++)
		report_on(cpu, cpu % 2 ? NW_KIND_HOG : NW_KIND_STALL, SLOWPATH);
	EXPECT_TRUE(is_kept(1));
	EXPECT_TRUE(is_kept(MANY));
	EXPECT_EQ(nw_incident_log_dropped(NW_LOCKUP_LOG), MANY - 2 - NW_REPEAT_SLOTS);
}

TEST(a_cause_is_a_function_and_not_an_instruction)
{
	boot(MANY);
	report_on(0, NW_KIND_STALL, OTHERS);
	report_on(1, NW_KIND_STALL, OTHERS + 1);
	for (unsigned int cpu = 2; cpu < MANY; cpu++)
		report_on(cpu, NW_KIND_STALL, POLL);
	EXPECT_TRUE(is_kept(1) && is_kept(2) && is_kept(3));
	EXPECT_FALSE(is_kept(4));
}

TEST(hogs_of_any_number_of_causes_push_out_no_first_lockup)
{
	u64 earliest_hog;

	boot(1);
	earliest_hog = add(NW_KIND_HOG, OTHERS);
	for (unsigned int i = 0; i < NW_FIRST_SLOTS - 2; i++)
		add(NW_KIND_STALL, OTHERS + i);
	for (unsigned int i = 0; i < MANY; i++)
		ASSERT_TRUE(is_kept(add(NW_KIND_HOG, OTHERS + i)));
	for (unsigned int i = 0; i < NW_FIRST_SLOTS - 1; i++)
		EXPECT_TRUE(is_kept(earliest_hog + i));
}

TEST(a_new_cause_gets_into_a_full_log_and_outlasts_its_repeats)
{
	boot(1);
	for (unsigned int i = 0; i < MANY; i++) {
		enum nw_kind kind = i < MANY / 2 || i % 2 ? NW_KIND_STALL : NW_KIND_HOG;
		u64 first = add(kind, OTHERS + i);

		for (unsigned int repeat = 0; repeat < NW_SLOTS; repeat++)
			ASSERT_TRUE(is_kept(add(kind, OTHERS + i)));
		ASSERT_TRUE(is_kept(first));
	}
	EXPECT_TRUE(is_kept(1));
}

static unsigned int next_cause = OTHERS;
static u64 second_id;

static void add_second(void)
{
	second_id = add(NW_KIND_STALL, next_cause++);
}

TEST(a_writer_that_is_interrupted_holds_up_no_other_and_both_get_in)
{
	boot(1);
	for (unsigned int blocks = 1;; blocks += 3) {
		u64 id;

		next_cause %= MAX_CPUS;
		interrupt_after(blocks, add_second);
		id = add(NW_KIND_STALL, next_cause++);
		if (!was_interrupted())
			break;
		ASSERT_TRUE(is_kept(id) && is_kept(second_id));
	}
}

static bool locked_up;

static void lock_up(void)
{
	begin(NW_KIND_STALL, POLL, XMIT);
	locked_up = post_report(NW_KIND_STALL, NW_LOCKUP);
}

TEST(the_end_of_a_silence_is_never_taken_for_that_of_a_lockup)
{
	struct nw_length length = { .ns = THRESH_NS };
	unsigned int lockups = 0;

	boot(1);
	for (unsigned int blocks = 1;; blocks++) {
		unsigned int ends = count_lines("recovered");

		clock_ns += THRESH_NS;
		interrupt_after(blocks, lock_up);
		nw_post_end(nw_pending(0, NW_HARD), &length, false);
		if (!was_interrupted())
			break;
		drain();
		ASSERT_EQ(count_lines("recovered") - ends, !locked_up);
		if (locked_up)
			end(NW_KIND_STALL);
		lockups += locked_up;
		drain();
	}
	EXPECT_GT(lockups, 0);
}

static void post_end(void)
{
	end(NW_KIND_STALL);
}

TEST(what_is_posted_in_the_middle_of_a_drain_is_printed_by_the_next)
{
	boot(1);
	for (unsigned int blocks = 1;; blocks++) {
		report_on(0, NW_KIND_STALL, POLL);
		nw_post_reminder(pending_of(NW_KIND_STALL), &advance(NW_KIND_STALL)->length);
		interrupt_after(blocks, post_end);
		drain();
		if (!was_interrupted())
			break;
		if (nw_needs_attention())
			drain();
		ASSERT_EQ(count_lines("recovered"), blocks);
	}
}

TEST_HARNESS_MAIN
