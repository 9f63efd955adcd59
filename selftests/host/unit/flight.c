// SPDX-License-Identifier: GPL-2.0
/* The flight recorder's choice of a bank, its reader on a kept record, and which boot is which. */
#include <string.h>

#include "kept_record.h"
#include "last/from_log.h"
#include "watchdog/flight/choice.h"

/* Last, because it defines some of the same macros. */
#include "kselftest_harness.h"

static const struct finding *find(const struct account *account, const char *kind, int64_t cpu)
{
	for (size_t i = 0; i < account->nr_findings; i++) {
		const struct finding *finding = &account->findings[i];

		if (!strcmp(finding_text(finding, "kind"), kind) &&
		    finding_number(finding, "cpu") == cpu)
			return finding;
	}
	return NULL;
}

TEST(version_1_is_read_whole)
{
	struct nw_flight_bank *bank = read_kept_bank();
	const struct finding *waiter, *hung, *over;
	struct account account;

	ASSERT_TRUE(account_of(&account, bank));
	EXPECT_EQ(ENDED_RESET, account.ended);
	EXPECT_EQ(0, account.notes.count);
	waiter = find(&account, "stall", 1);
	hung = find(&account, "hung", -1);
	over = find(&account, "lockup", 1);
	ASSERT_TRUE(waiter && hung && over);
	EXPECT_STREQ("inject_hold_masked", finding_text(waiter, "culprit"));
	EXPECT_STREQ("inject_mutex_poll", finding_text(hung, "culprit"));
	EXPECT_STREQ("inject_loop", finding_text(over, "culprit"));
	EXPECT_TRUE(waiter->at_end && hung->at_end && !over->at_end);
	EXPECT_GT(waiter->ms, 2500);
	ASSERT_EQ(KEPT_CPUS, account.nr_cpus);
	EXPECT_EQ(CPU_STALL, account.cpus[2].state);
	EXPECT_EQ(CPU_RUNNING, account.cpus[3].state);
	EXPECT_GT(account.cpus[3].nr_stacks, 20);
	account_free(&account);
	free(bank);
}

static bool is_among(const struct finding *finding, const struct account *account)
{
	const struct finding *same = find(account, finding_text(finding, "kind"),
					  finding_number(finding, "cpu"));

	return same && same->at_end == finding->at_end &&
	       !strcmp(finding_text(same, "signature"), finding_text(finding, "signature"));
}

/* From one bit, as decay leaves it, to whole pages, as firmware does. */
TEST(damage_anywhere_takes_facts_away_and_adds_none)
{
	struct nw_flight_bank *kept = read_kept_bank(), *bank = read_kept_bank();
	struct account whole, account;
	unsigned int seed = 1, noticed = 0;

	account_of(&whole, kept);
	for (int round = 0; round < 1500; round++) {
		size_t at = rand_r(&seed) % KEPT_BYTES, len = 1UL << rand_r(&seed) % 17;

		memcpy(bank, kept, KEPT_BYTES);
		if (round % 2)
			((char *)bank)[at] ^= 1 << rand_r(&seed) % 8;
		else
			memset((char *)bank + at, round % 4 ? 0 : 0xff,
			       len < KEPT_BYTES - at ? len : KEPT_BYTES - at);
		account_of(&account, bank);
		noticed += !!account.notes.count;
		ASSERT_FALSE(account.healthy || account.panic || account.ended == ENDED_CLEAN);
		for (size_t i = 0; i < account.nr_findings; i++)
			ASSERT_TRUE(is_among(&account.findings[i], &whole));
		for (size_t i = 0; i < account.nr_cpus; i++)
			ASSERT_TRUE(account.cpus[i].state != CPU_SILENT &&
				    (whole.cpus[i].state != CPU_STALL ||
				     account.cpus[i].state >= CPU_STALL));
		account_free(&account);
	}
	EXPECT_GT(noticed, 400);
	account_free(&whole);
	free(bank);
	free(kept);
}

/* Its CPU has not been well for as long as its samples go back. */
TEST(an_old_stall_is_not_taken_for_what_is_wrong_at_the_end)
{
	struct nw_flight_bank *bank = read_kept_bank();
	struct account account;

	for (struct nw_flight_sample *at = bank->samples; at < bank->samples + KEPT_SAMPLES; at++) {
		at->time_ns += 3600 * 1000000000ULL;
		at->state = NW_CPU_LOOP;
		seal_again(bank, at);
	}
	ASSERT_TRUE(account_of(&account, bank));
	EXPECT_FALSE(find(&account, "stall", 1) || find(&account, "stall", 2));
	account_free(&account);
	free(bank);
}

TEST(a_lockup_in_a_log_is_over_if_the_recorder_has_seen_its_cpu_well)
{
	char text[] = "[ 5.0] watchdog: BUG: soft lockup - CPU#3 stuck for 22s! [a:7]\n";
	struct nw_flight_bank *bank = read_kept_bank();
	struct crash_log log = { "journal", .text = text };
	struct account with, without = { .ended = ENDED_RESET };

	ASSERT_TRUE(account_of(&with, bank));
	account_add_log(&with, &log);
	account_add_log(&without, &log);
	EXPECT_FALSE(find(&with, "soft", 3)->at_end);
	EXPECT_TRUE(find(&without, "soft", 3)->at_end);
	account_free(&with);
	account_free(&without);
	free(bank);
}

TEST(a_record_that_another_boot_has_left_in_the_bank_is_damage)
{
	struct nw_flight_bank *bank = read_kept_bank();
	struct account account;

	bank->header.id++;
	seal_again(bank, &bank->header);
	ASSERT_TRUE(account_of(&account, bank));
	EXPECT_EQ(ENDED_UNKNOWN, account.ended);
	EXPECT_EQ(0, account.nr_findings);
	account_free(&account);
	free(bank);
}

TEST(a_later_version_is_known_for_one_and_not_read)
{
	struct nw_flight_bank *bank = read_kept_bank();
	struct record record;

	bank->header.version++;
	seal_again(bank, &bank->header);
	ASSERT_TRUE(record_parse(&record, bank, KEPT_BYTES));
	EXPECT_FALSE(record.readable || record.nr_texts || record.nr_cpus);
	free(bank);
}

#define CHOICE(...) nw_choose_bank((const struct nw_bank_worth[NW_FLIGHT_BANKS]) { __VA_ARGS__ })

TEST(a_bank_that_is_not_saved_goes_last_and_then_neither_the_first_nor_the_latest)
{
	const enum nw_worth cause = NW_WORTH_CAUSE, latest = NW_WORTH_LATEST;
	const enum nw_worth saved = NW_WORTH_SAVED;

	EXPECT_EQ(2, CHOICE({ saved, 1 }, { latest, 2 }));
	EXPECT_EQ(3, CHOICE({ cause, 1 }, { saved, 3 }, { latest, 4 }, { saved, 2 }));
	EXPECT_EQ(1, CHOICE({ cause, 1 }, { NW_WORTH_UNCLEAN, 3 }, { cause, 2 }, { latest, 4 }));
	EXPECT_EQ(3, CHOICE({ cause, 8 }, { latest, 9 }, { cause, 1 }, { cause, 7 }));
}

static struct boot boot_of(const char *id, double start, double end)
{
	struct boot boot = { .source = "test", .start = start, .end = end };

	memset(boot.id, *id, *id ? BOOT_ID_LEN : 0);
	return boot;
}

static enum boot_order order(const char *id, double start, double end)
{
	struct boot boot = boot_of(id, start, end), other = boot_of("a", 1000, 2000);

	return boot_compare(&boot, &other);
}

TEST(boots_are_told_apart_by_their_ids_and_else_by_the_clock)
{
	EXPECT_EQ(BOOT_SAME, order("a", 5, 50));
	EXPECT_EQ(BOOT_LATER, order("b", 2001, 2010));
	EXPECT_EQ(BOOT_OLDER, order("b", 100, 999));
	/* With no clock, each boot begins at the same time. */
	EXPECT_EQ(BOOT_OLDER, order("b", 1000, 3000));
	EXPECT_EQ(BOOT_SAME, order("", 1001, 2200));
	EXPECT_EQ(BOOT_OLDER, order("", 100, 1000));
	EXPECT_EQ(BOOT_LATER, order("", 2001, 2010));
}

enum { KDUMP = 0, PSTORE = 1, CLEAN = 2, NO_BOOT = 4 };

/* The last that is known of ran from 1000 to 2000, and this one began at 2400. */
static enum boot_order order_of_log(double time, double uptime, int how)
{
	struct crash_log log = { .time = time, .uptime = uptime, how & PSTORE, .is_panic = true };
	struct boot boot = boot_of("a", 1000, 2000), running = boot_of("b", 2400, 2500);

	boot.uptime = 1000;
	boot.clean = how & CLEAN;
	return crash_log_compare(&log, how & NO_BOOT ? &(struct boot){} : &boot, &running);
}

TEST(a_panics_log_is_of_the_boot_whose_times_it_fits)
{
	EXPECT_EQ(BOOT_SAME, order_of_log(2200, 1200, PSTORE));
	EXPECT_EQ(BOOT_SAME, order_of_log(2300, 1005, KDUMP));
	EXPECT_EQ(BOOT_OLDER, order_of_log(1000, 20, PSTORE));
	EXPECT_EQ(BOOT_OLDER, order_of_log(1010, 4, KDUMP));
}

TEST(a_boot_that_only_its_panics_log_knows_of_is_the_last)
{
	EXPECT_EQ(BOOT_LATER, order_of_log(2300, 100, PSTORE));
	EXPECT_EQ(BOOT_LATER, order_of_log(2300, 100, KDUMP));
	EXPECT_EQ(BOOT_LATER, order_of_log(2300, 0, KDUMP | CLEAN));
	EXPECT_EQ(BOOT_LATER, order_of_log(2390, 100, PSTORE | NO_BOOT));
	EXPECT_EQ(BOOT_OLDER, order_of_log(2100, 100, PSTORE | NO_BOOT));
}

TEST(a_log_that_was_copied_or_is_from_the_future_makes_no_boot)
{
	EXPECT_EQ(BOOT_OLDER, order_of_log(2450, 100, KDUMP));
	EXPECT_EQ(BOOT_OLDER, order_of_log(2450, 1200, KDUMP | CLEAN));
	EXPECT_EQ(BOOT_OLDER, order_of_log(9000, 100, PSTORE | CLEAN));
	EXPECT_EQ(BOOT_OLDER, order_of_log(9000, 100, PSTORE | NO_BOOT));
}

TEST_HARNESS_MAIN
