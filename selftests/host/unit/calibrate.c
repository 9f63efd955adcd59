// SPDX-License-Identifier: GPL-2.0
#include "core/sources/calibrate.h"
#include "kselftest_harness.h"

/* Feeds it @count intervals of 10 ms on a CPU that runs at @true_khz for @percent of each. */
static u32 settle(u32 khz, u64 true_khz, int percent, int count)
{
	while (count--)
		khz = nw_calibrate(khz, true_khz * 10 * percent / 100, 10000000, percent == 100);
	return khz;
}

TEST(it_finds_a_cpu_five_times_faster_or_slower_than_assumed)
{
	EXPECT_EQ(settle(NW_FIRST_KHZ, 5000000, 100, 8), 5000000);
	EXPECT_EQ(settle(NW_FIRST_KHZ, 200000, 100, 3), 200000);
}

TEST(idle_time_is_not_taken_for_a_slow_cpu)
{
	EXPECT_EQ(settle(3000000, 3000000, 1, 100), 3000000);
}

TEST(one_wild_interval_moves_it_little)
{
	EXPECT_EQ(nw_calibrate(1000000, ~0ULL, 1, true), 1250000);
	EXPECT_EQ(nw_calibrate(1000000, 0, ~0ULL, true), 500000);
}

TEST(it_never_reaches_zero)
{
	EXPECT_EQ(settle(NW_FIRST_KHZ, 0, 100, 100), NW_MIN_KHZ);
}

TEST_HARNESS_MAIN
