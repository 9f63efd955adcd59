// SPDX-License-Identifier: GPL-2.0
/* The report's lines, and its size, on more CPUs than a guest can have. */
#include "kselftest_harness.h"
#include "scene.h"
#include "watchdog/report/samples.h"

TEST(a_pile_up_of_1024_cpus_fits_8_kb_with_the_verdict_first)
{
	while (nr_cpus < MAX_CPUS - 1)
		waits(XMIT, LOCK(0), 0);
	runs(POLL, RESET, LOCK(0));
	EXPECT_TRUE(says("in acme_xmit\nnmiwatch: likely cause: acme_poll on cpu 1023,"));
	EXPECT_TRUE(says(" which holds the lock\nnmiwatch: evidence: likely; cpu 0 waits for"));
	EXPECT_TRUE(says(" that the samples share\nCPU: 0"));
	EXPECT_TRUE(says("waiting for one lock, in acme_xmit: cpus 0-1022 "));
	EXPECT_TRUE(says("interrupts off\n acme_poll+0x10/0x100\n acme_reset+"));
	EXPECT_LE(logged, 8192);
}

TEST(so_do_1024_cpus_that_are_each_stuck_in_their_own_way)
{
	for (unsigned int i = 0; i < MAX_CPUS - 1; i++) {
		if (i % 2)
			runs(OTHERS + i, RESET, 0);
		else
			waits(OTHERS + i, LOCK(i % 100), 0);
	}
	runs(POLL, RESET, LOCK(0));
	EXPECT_TRUE(says("likely holder: cpu 1023,"));
	EXPECT_TRUE(says("interrupts off\n acme_poll+"));
	EXPECT_TRUE(says(" more lines are left out\n"));
	EXPECT_LE(logged, 8192);
}

TEST(a_list_of_scattered_cpus_is_cut_and_counted)
{
	while (nr_cpus < MAX_CPUS)
		waits(XMIT, LOCK(nr_cpus % 2), 0);
	EXPECT_TRUE(says(" and more, 512 in all"));
}

TEST(waiters_without_an_address_are_grouped_by_call_site)
{
	waits(XMIT, 0, 0);
	waits(POLL, 0, 0);
	waits(XMIT, 0, 0);
	EXPECT_TRUE(says("waiting for a lock, in acme_xmit: cpus 0,2\n"));
	EXPECT_TRUE(says("waiting for a lock, in acme_poll: cpus 1\n"));
}

/* The names all but fill a symbol. Each CPU holds the lock of the one before. */
static void chain_with_long_names(unsigned int length)
{
	start_again();
	name_padding = 100;
	for (unsigned int i = 0; i < length; i++)
		will(waits(OTHERS + i, LOCK(i + 1), 0), NW_WRITE_UNLOCK, LOCK(i));
}

static void expect_whole_verdict(struct __test_metadata *_metadata, const char *end)
{
	EXPECT_TRUE(says("likely cause: function_with_a_long_name_"));
	EXPECT_TRUE(says(end));
	EXPECT_TRUE(says("Call Trace:\n queued_spin_lock_slowpath+"));
	EXPECT_LE(logged, 8192);
}

TEST(a_long_chain_of_long_names_fits_8_kb_and_its_evidence_is_not_cut)
{
	for (unsigned int length = 1; length <= 100; length += length < 10 ? 1 : 45) {
		chain_with_long_names(length);
		will(runs(OTHERS + length, RESET, 0), NW_WRITE_UNLOCK, LOCK(length));
		expect_whole_verdict(_metadata, "that the samples share\nCPU: 0");
	}
}

TEST(so_does_a_long_cycle)
{
	for (unsigned int length = 2; length <= 100; length += length < 10 ? 1 : 45) {
		chain_with_long_names(length);
		will(cpus, NW_WRITE_UNLOCK, LOCK(length));
		expect_whole_verdict(_metadata, "that closes a cycle\nCPU: 0");
	}
}

TEST(a_lock_in_an_allocated_object_is_told_by_its_slab_and_offset)
{
	waits(XMIT, IN_SLAB + 24, 0);
	EXPECT_TRUE(says("(lock ffff888100000018 at offset 24 in an object of slab acme_queue)"));
	EXPECT_STREQ(verdict()->cache, "acme_queue");
	EXPECT_EQ(verdict()->offset, 24);
}

TEST(only_a_cpu_that_retires_next_to_nothing_is_said_to_wait_on_hardware)
{
	static struct nw_text text = { .emit = keep_line, .budget = 1000 };
	static struct nw_profile profile = { .samples = 1000 };
	static struct nw_incident incident = {
		.counters = { { 1 }, { "instructions" } },
		.counts = { .span_ns = 1000 * MS, .deltas = { 4000000 } },
	};

	nw_say_counts(&text, &incident, &profile);
	incident.counts.deltas[0] = 70000000;
	nw_say_counts(&text, &incident, &profile);
	EXPECT_TRUE(says("instructions 4000000, little but our own NMIs': it waits on hardware\n"));
	EXPECT_TRUE(says("instructions 70000000\n"));
}

TEST_HARNESS_MAIN
