// SPDX-License-Identifier: GPL-2.0
/* The rules for sleeping tasks: what a stack's names say, who still holds a lock, who is blamed. */
#include "analysis/sleep_names.h"
#include "analysis/task_rules.h"
#include "kselftest_harness.h"

#define LOCK	0xffff888000010040ULL
#define OBJECT	(LOCK - 0x40)
#define HOLDER	0x1000
#define CALLER	0x2000
#define HELPER	0x3000

/* Innermost first. */
#define WAIT(...) wait_of((const char *const []) { __VA_ARGS__, NULL })

static enum nw_resource wait_of(const char *const *names)
{
	enum nw_wait_kind kind = NW_WAIT_NONE;

	for (; *names; names++)
		kind = nw_join_waits(kind, nw_wait_kind_of(*names));
	return nw_resource_of_wait(kind);
}

TEST(the_outer_function_says_what_a_plain_wait_is_for)
{
	EXPECT_EQ(NW_RESOURCE_COMPLETION, WAIT("schedule_timeout", "wait_for_completion"));
	EXPECT_EQ(NW_RESOURCE_WORK, WAIT("wait_for_completion", "__flush_work.isra.0"));
	EXPECT_EQ(NW_RESOURCE_RCU, WAIT("wait_for_completion", "__wait_rcu_gp", "synchronize_rcu"));
	EXPECT_EQ(NW_RESOURCE_IO, WAIT("io_schedule_timeout", "__wait_for_common"));
	EXPECT_EQ(NW_RESOURCE_MUTEX, WAIT("rt_mutex_slowlock_block", "mutex_lock"));
	EXPECT_EQ(NW_RESOURCE_NONE, WAIT("download_firmware"));
}

TEST(a_lock_on_the_way_to_a_flush_is_what_is_waited_for)
{
	EXPECT_EQ(NW_RESOURCE_MUTEX, WAIT("schedule", "__mutex_lock", "__flush_workqueue"));
}

static struct nw_outlook outlook;
static u64 word, function;

/* A busy owner of a driver's lock, all of whose code has been followed. */
static struct nw_owner_facts owner(u64 on_stack)
{
	outlook = (struct nw_outlook) { .whole = true };
	word = on_stack;
	return (struct nw_owner_facts) { &outlook, &word, 1, .lock = LOCK, .of_module = true };
}

static void will(enum nw_write_kind kind, u64 address)
{
	outlook.writes[outlook.nr_writes++] = (struct nw_write) {
		address, HOLDER, sizeof(u32), kind, .is_offset = address < OBJECT,
	};
}

#define JUDGE(facts) nw_judge_hold(&(facts), &function)

TEST(only_an_unlock_of_that_very_lock_shows_a_hold)
{
	struct nw_owner_facts facts = owner(LOCK);

	will(NW_WRITE_UNLOCK, LOCK + 0x20);
	will(NW_WRITE_CHANGE, LOCK);
	EXPECT_EQ(NW_HOLD_UNSURE, JUDGE(facts));
	EXPECT_EQ(0, function);
	will(NW_WRITE_UNLOCK, LOCK);
	EXPECT_EQ(NW_HOLD_SHOWN, JUDGE(facts));
	EXPECT_EQ(HOLDER, function);
}

TEST(an_unlock_at_that_offset_counts_with_the_object_at_hand_and_not_for_an_idle_task)
{
	struct nw_owner_facts facts = owner(0);

	will(NW_WRITE_UNLOCK, LOCK - OBJECT);
	EXPECT_EQ(NW_HOLD_UNSURE, JUDGE(facts));
	word = OBJECT;
	EXPECT_EQ(NW_HOLD_LIKELY, JUDGE(facts));
	facts.idle = true;
	EXPECT_EQ(NW_HOLD_LEFT, JUDGE(facts));
}

TEST(a_lock_that_was_taken_is_held_only_by_a_loop_with_no_way_out)
{
	struct nw_owner_facts facts = owner(0);

	will(NW_WRITE_TAKEN, LOCK);
	EXPECT_EQ(NW_HOLD_UNSURE, JUDGE(facts));
	outlook.endless = true;
	EXPECT_EQ(NW_HOLD_SHOWN, JUDGE(facts));
}

TEST(an_idle_owner_has_left_the_lock_only_if_all_its_code_was_seen)
{
	struct nw_owner_facts facts = owner(0);

	facts.in_main_loop = true;
	EXPECT_EQ(NW_HOLD_LEFT, JUDGE(facts));
	outlook.whole = false;
	EXPECT_EQ(NW_HOLD_UNSURE, JUDGE(facts));
}

TEST(a_threads_cleaning_up_is_no_hold)
{
	struct nw_owner_facts facts = owner(0);

	will(NW_WRITE_UNLOCK, LOCK);
	facts.idles_at_top = true;
	EXPECT_EQ(NW_HOLD_UNSURE, JUDGE(facts));
}

TEST(the_kernels_own_lock_is_held_unless_its_owner_has_been_at_rest)
{
	struct nw_owner_facts facts = owner(0);

	facts.of_module = false;
	EXPECT_EQ(NW_HOLD_LIKELY, JUDGE(facts));
	facts.at_rest = true;
	EXPECT_EQ(NW_HOLD_LEFT, JUDGE(facts));
	EXPECT_EQ(NW_HOLD_LEFT, nw_join_holds(NW_HOLD_LEFT, NW_HOLD_LIKELY));
	EXPECT_EQ(NW_HOLD_UNSURE, nw_join_holds(NW_HOLD_SHOWN, NW_HOLD_UNSURE));
}

TEST(an_owner_that_waits_for_its_own_lock_holds_it_only_with_an_unlock_ahead)
{
	struct nw_owner_facts facts = owner(LOCK);

	facts.of_module = false;
	facts.awaits_it = true;
	EXPECT_EQ(NW_HOLD_UNSURE, JUDGE(facts));
	will(NW_WRITE_UNLOCK, LOCK);
	EXPECT_EQ(NW_HOLD_SHOWN, JUDGE(facts));
}

TEST(a_helpers_loop_counts_as_its_callers)
{
	struct nw_owner one = { NW_OWNER_OPEN, .functions = { HELPER, HOLDER } };
	struct nw_owner two = { NW_OWNER_OPEN, .functions = { HELPER, CALLER } };

	nw_merge_suspects(&one, 1, HOLDER);
	EXPECT_EQ(NW_OWNER_ONLY, one.evidence);
	EXPECT_EQ(HOLDER, one.functions[0]);
	EXPECT_EQ(0, one.functions[1]);
	nw_merge_suspects(&two, 1, HOLDER);
	EXPECT_EQ(NW_OWNER_OPEN, two.evidence);
	EXPECT_EQ(HOLDER, two.functions[0]);
	EXPECT_EQ(CALLER, two.functions[1]);
}

/* It waits in HOLDER, and CALLER is in a loop. */
static struct nw_node stuck(enum nw_resource resource, enum nw_timeout timeout, bool awaited)
{
	struct nw_node task = { .task = true, .edge.resource = resource, .awaited = awaited };

	task.live.owner = (struct nw_owner) { NW_OWNER_ONLY, .functions = { CALLER } };
	nw_find_stuck_function(&task, HOLDER, timeout);
	nw_find_task_guilt(&task);
	return task;
}

TEST(a_wait_is_blamed_only_if_it_has_no_owner_and_holds_up_others)
{
	EXPECT_EQ(HOLDER, stuck(NW_RESOURCE_COMPLETION, NW_UNTIMED, true).guilty);
	EXPECT_EQ(0, stuck(NW_RESOURCE_COMPLETION, NW_UNTIMED, false).guilty);
	EXPECT_EQ(0, stuck(NW_RESOURCE_RWSEM, NW_UNTIMED, true).guilty);
	EXPECT_EQ(0, stuck(NW_RESOURCE_FREEZE, NW_UNTIMED, true).guilty);
	EXPECT_EQ(CALLER, stuck(NW_RESOURCE_NONE, NW_UNTIMED, true).guilty);
}

TEST(a_timed_wait_in_a_callers_loop_leaves_both_open_until_it_is_seen_to_end)
{
	EXPECT_EQ(NW_OWNER_NONE, stuck(NW_RESOURCE_EVENT, NW_UNTIMED, true).live.owner.evidence);
	EXPECT_EQ(NW_OWNER_OPEN, stuck(NW_RESOURCE_EVENT, NW_TIMED, true).live.owner.evidence);
	EXPECT_EQ(NW_OWNER_ONLY, stuck(NW_RESOURCE_EVENT, NW_REPEATED, true).live.owner.evidence);
	EXPECT_EQ(CALLER, stuck(NW_RESOURCE_EVENT, NW_REPEATED, true).guilty);
}

TEST_HARNESS_MAIN
