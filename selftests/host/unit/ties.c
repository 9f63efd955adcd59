// SPDX-License-Identifier: GPL-2.0
/* Who is blamed, and how surely, by what the CPUs' code and the kernel's records tie together. */
#include "kselftest_harness.h"
#include "scene.h"

#define TIMER_WAITER	"__timer_delete_sync acme_close"
#define STOPPER		"stop_machine_yield multi_cpu_stop cpu_stopper_thread"

static struct nw_stuck *holds(struct nw_stuck *s, u64 lock)
{
	will(s, NW_WRITE_UNLOCK, lock);
	return s;
}

static struct nw_stuck *polls(struct nw_stuck *s, u64 word, enum nw_poll_kind kind)
{
	examined(s)->outlook.polls[0] = (struct nw_poll) { word, sizeof(u32), kind };
	s->node.live.owner.polls_ram = true;
	return s;
}

/* Several looks have found it in one loop. */
static struct nw_stuck *stays(struct nw_stuck *s)
{
	examined(s)->node.live.owner.evidence = NW_OWNER_UNCHANGED;
	s->node.live.owner.looks = 5;
	return s;
}

static struct nw_stuck *calls(void)
{
	struct nw_stuck *s = examined(runs(CALL, XMIT, 0));

	s->outlook.call = WORD(s->node.cpu);
	return s;
}

static bool blames(unsigned int cpu, enum nw_evidence evidence, enum nw_confidence confidence)
{
	return verdict()->confidence == confidence && verdict()->culprit_cpu == cpu &&
	       verdict()->chain[0].evidence == evidence;
}

TEST(a_cpu_that_is_busy_under_another_lock_is_not_named)
{
	examined(waits(XMIT, LOCK(0), 0));
	holds(runs(POLL, RESET, 0), LOCK(1));
	EXPECT_TRUE(says("cause not found: no stuck CPU is on its way to unlock the lock"));
	EXPECT_FALSE(says("suspect") || says("holder"));
}

TEST(nor_is_it_blamed_for_having_the_address_that_its_code_does_not_use)
{
	examined(waits(XMIT, LOCK(0), 0));
	holds(runs(POLL, RESET, LOCK(0)), LOCK(1));
	EXPECT_EQ(verdict()->confidence, NW_UNKNOWN);
	EXPECT_FALSE(verdict()->suspects[0].may_hand_over);
}

TEST(the_cpu_that_is_to_unlock_goes_before_one_that_only_has_the_address)
{
	waits(XMIT, LOCK(0), 0);
	runs(RESET, POLL, LOCK(0));
	will(runs(POLL, RESET, 0), NW_WRITE_UNLOCK, LOCK(0))->function = address_of(RESET);
	runs(XMIT, POLL, LOCK(0));
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2, which holds the lock\n"));
	EXPECT_TRUE(says("cpu 0 waits for lock ffff888000000000, and cpu 2 is on its way"));
	EXPECT_TRUE(says(" to unlock it in acme_reset; "));
}

TEST(a_lock_that_an_endless_loop_has_taken_is_held)
{
	waits(XMIT, LOCK(0), 0);
	will(runs(POLL, RESET, 0), NW_WRITE_TAKEN, LOCK(0));
	EXPECT_TRUE(blames(1, NW_EVIDENCE_TAKEN, NW_LIKELY));
}

TEST(an_unlock_at_an_offset_ties_only_a_cpu_that_has_the_object)
{
	waits(XMIT, LOCK(0) + 24, 0);
	will(runs(RESET, POLL, LOCK(1)), NW_WRITE_UNLOCK, 24)->is_offset = true;
	will(runs(POLL, RESET, LOCK(0)), NW_WRITE_UNLOCK, 24)->is_offset = true;
	EXPECT_TRUE(blames(2, NW_EVIDENCE_OBJECT, NW_LIKELY));
}

TEST(a_store_that_is_no_unlock_ties_to_a_seqcount_but_not_to_a_lock)
{
	for (int sequence = 0; sequence < 2; sequence++) {
		start_again();
		polls(waits(XMIT, LOCK(0), 0), LOCK(0), sequence ? NW_POLL_SEQUENCE : NW_POLL_LOCK);
		will(runs(POLL, RESET, 0), NW_WRITE_CHANGE, LOCK(0));
		EXPECT_EQ(blames(1, NW_EVIDENCE_WRITE, NW_LIKELY), sequence);
	}
}

TEST(two_holders_for_different_causes_leave_it_open)
{
	waits(XMIT, LOCK(0), 0);
	holds(runs(POLL, RESET, 0), LOCK(0));
	holds(runs(RESET, POLL, 0), LOCK(0));
	EXPECT_TRUE(says("cause not found: several CPUs keep it waiting, for different causes\n"));
	EXPECT_TRUE(says("suspects: acme_poll, acme_reset; "));
}

TEST(a_poller_waits_for_the_cpu_that_is_to_write_its_word)
{
	polls(runs(XMIT, RESET, 0), WORD(0), NW_POLL_WORD);
	will(runs(RESET, POLL, 0), NW_WRITE_CHANGE, WORD(0) + sizeof(u32));
	will(runs(POLL, RESET, 0), NW_WRITE_CHANGE, WORD(0));
	EXPECT_TRUE(says("kind: waiting for another CPU to write, in acme_xmit\n"));
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2, which is yet to write it\n"));
}

TEST(a_poller_beside_a_stuck_cpu_that_could_write_its_word_is_only_a_suspect)
{
	stays(polls(runs(XMIT, RESET, 0), WORD(0), NW_POLL_WORD));
	examined(runs(POLL, RESET, 0))->outlook.whole = false;
	EXPECT_TRUE(says("cause not found: cpu 0 polls memory, which another stuck CPU may be"));
	EXPECT_TRUE(says("suspects: acme_xmit, acme_poll; "));
}

TEST(but_it_is_the_culprit_if_the_code_of_that_cpu_has_no_such_store)
{
	stays(polls(runs(XMIT, RESET, 0), WORD(0), NW_POLL_WORD));
	examined(runs(POLL, RESET, 0));
	EXPECT_TRUE(blames(0, NW_EVIDENCE_NONE, NW_LIKELY));
}

TEST(or_if_that_cpu_waits_for_the_poller)
{
	holds(polls(runs(XMIT, RESET, 0), WORD(0), NW_POLL_WORD), LOCK(0));
	waits(POLL, LOCK(0), 0);
	EXPECT_TRUE(blames(0, NW_EVIDENCE_NONE, NW_LIKELY));
}

TEST(of_two_that_poll_one_word_neither_waits_for_the_other)
{
	for (int i = 0; i < 2; i++)
		will(polls(runs(XMIT, RESET, 0), WORD(0), NW_POLL_WORD), NW_WRITE_CHANGE, WORD(0));
	EXPECT_TRUE(blames(0, NW_EVIDENCE_NONE, NW_LIKELY));
}

TEST(a_call_is_blamed_on_the_cpu_that_has_it_in_its_queue)
{
	calls();
	stays(runs(RESET, POLL, 0));
	on_record = stays(runs(POLL, RESET, 0));
	EXPECT_TRUE(says("cause: acme_poll on cpu 2, which keeps interrupts off and so cannot"));
	EXPECT_TRUE(says("proven; cpu 0 waits for a call, and cpu 2 has that call in its queue;"));
}

TEST(a_wait_for_a_timer_is_blamed_on_the_cpu_that_runs_that_very_one)
{
	runs_in(TIMER_WAITER);
	stays(runs_in("other_timer call_timer_fn"));
	on_record = stays(runs_in("acme_timer call_timer_fn"));
	EXPECT_TRUE(says("likely cause: acme_timer on cpu 2, which runs the callback\n"));
	EXPECT_TRUE(blames(2, NW_EVIDENCE_RUNS, NW_PROVEN));
}

TEST(or_less_surely_on_the_only_one_that_runs_a_timer)
{
	runs_in(TIMER_WAITER);
	stays(runs_in("acme_tasklet tasklet_action"));
	stays(runs_in("acme_timer call_timer_fn"));
	EXPECT_TRUE(blames(2, NW_EVIDENCE_CALLBACK, NW_LIKELY));
}

TEST(cancelling_a_timer_under_a_lock_that_it_takes_is_a_deadlock)
{
	holds(runs_in("hrtimer_cancel acme_close"), LOCK(0));
	on_record = runs_in("queued_spin_lock_slowpath acme_timer __hrtimer_run_queues");
	cpus[1].node.live.lock = LOCK(0);
	EXPECT_TRUE(says("acme_close on cpu 0, in a deadlock with acme_timer on cpu 1\n"));
	EXPECT_TRUE(says("\n acme_timer+"));
	EXPECT_EQ(verdict()->confidence, NW_PROVEN);
}

TEST(stop_machine_is_blamed_on_the_cpu_that_has_not_come)
{
	runs_in(STOPPER);
	runs_in(STOPPER);
	stays(runs(POLL, RESET, 0))->node.masked = false;
	EXPECT_TRUE(says("likely cause: acme_poll on cpu 2, which holds up stop_machine()\n"));
	EXPECT_TRUE(blames(2, NW_EVIDENCE_UNSCHEDULED, NW_LIKELY));
}

TEST(or_on_the_one_that_runs_its_function)
{
	runs_in(STOPPER);
	runs_in(STOPPER);
	stays(runs_in("acme_patch multi_cpu_stop cpu_stopper_thread"));
	EXPECT_TRUE(blames(2, NW_EVIDENCE_RUNS, NW_PROVEN));
}

/* Each waits for the lock that the next holds. */
static void line_up(unsigned int count)
{
	start_again();
	for (unsigned int i = 0; i < count; i++)
		holds(waits(OTHERS + 10 + (i + 7) % count, LOCK(i + 1), 0), LOCK(i));
}

TEST(a_chain_of_100_cpus_is_followed_to_its_end)
{
	line_up(99);
	holds(runs(POLL, RESET, 0), LOCK(99));
	EXPECT_TRUE(says("cause: acme_poll on cpu 99, which a long chain of CPUs waits for;"));
	EXPECT_TRUE(says("; and so on; "));
}

TEST(a_cycle_of_20_has_one_name_whichever_cpu_is_reported)
{
	for (subject = 0; subject <= 20; subject++) {
		line_up(20);
		holds(cpus, LOCK(20));
		/* The last only waits for one of them. */
		waits(XMIT, LOCK(5), 0);
		EXPECT_TRUE(says("_name_19 [a_long_module] on cpu 13, in a deadlock with "));
		EXPECT_TRUE(says(" and other CPUs\n"));
		EXPECT_EQ(verdict()->confidence, subject < 20 ? NW_PROVEN : NW_LIKELY);
	}
}

TEST(a_deadlock_is_named_for_who_took_the_lock_and_not_for_a_shared_wrapper)
{
	for (subject = 0; subject < 2; subject++) {
		start_again();
		holds(waits(POLL, LOCK(0), 0), LOCK(1));
		cpus[0].outlook.writes[0].function = address_of(XMIT);
		holds(waits(POLL, LOCK(1), 0), LOCK(0));
		cpus[1].outlook.writes[0].function = address_of(RESET);
		EXPECT_TRUE(says("likely cause: acme_reset on cpu 1, in a deadlock"));
	}
}

TEST(or_for_the_holder_that_waits_for_something_else)
{
	for (subject = 0; subject < 2; subject++) {
		start_again();
		on_record = waits(POLL, LOCK(0), 0);
		holds(calls(), LOCK(0));
		EXPECT_TRUE(says("acme_xmit on cpu 1, in a deadlock with acme_poll on cpu 0\n"));
	}
}

TEST(a_cpu_that_takes_a_lock_twice_waits_for_itself)
{
	holds(waits(XMIT, LOCK(0), 0), LOCK(0));
	EXPECT_TRUE(says("acme_xmit on cpu 0, in a self-deadlock: it takes a lock that it holds"));
}

TEST(but_not_if_that_unlock_may_be_the_end_of_its_wait)
{
	holds(waits(XMIT, LOCK(0), 0), LOCK(0))->outlook.lock = 0;
	EXPECT_EQ(verdict()->confidence, NW_UNKNOWN);
}

TEST(an_interrupt_that_wants_its_own_cpus_lock_blames_who_took_it_and_not_a_helper)
{
	struct nw_stuck *s = runs_in("queued_spin_lock_slowpath acme_irq !acme_crc acme_send");
	struct nw_write *unlock;

	s->node.live.lock = LOCK(0);
	unlock = will(s, NW_WRITE_UNLOCK, LOCK(0));
	unlock->interrupted = true;
	unlock->function = nw_frame_function(s->stack.frames[3]);
	EXPECT_TRUE(says("acme_send on cpu 0, in a self-deadlock: it holds the lock, "));
	EXPECT_TRUE(says(" and was interrupted by acme_irq, which takes it\n"));
}

TEST(a_timer_that_waits_for_a_timer_is_a_self_deadlock_only_if_that_is_itself)
{
	for (int itself = 0; itself < 2; itself++) {
		start_again();
		runs_in("__timer_delete_sync acme_timer call_timer_fn");
		on_record = itself ? cpus : NULL;
		EXPECT_EQ(says("self-deadlock: it waits for a callback that it is in"), itself);
	}
}

TEST(an_edge_that_is_not_on_record_anywhere_in_the_chain_makes_it_only_likely)
{
	calls();
	on_record = waits(RESET, LOCK(0), 0);
	holds(stays(runs(POLL, RESET, 0)), LOCK(0));
	EXPECT_TRUE(blames(2, NW_EVIDENCE_QUEUED, NW_LIKELY));

	start_again();
	calls();
	stays(runs(POLL, RESET, 0));
	on_record = NULL;
	EXPECT_TRUE(blames(1, NW_EVIDENCE_MASKED, NW_LIKELY));
}

TEST(so_does_an_end_that_was_not_seen_stuck_throughout)
{
	static const struct nw_live_facts ends[] = {
		{ .owner = { NW_OWNER_UNCHANGED, 1 } },
		{ .owner = { NW_OWNER_NONE, 5 } },
		{ .owner = { NW_OWNER_UNCHANGED, 5 }, .from_memory = true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		start_again();
		calls();
		on_record = runs(POLL, RESET, 0);
		cpus[1].node.live = ends[i];
		EXPECT_TRUE(blames(1, NW_EVIDENCE_QUEUED, NW_LIKELY));
	}
}

TEST(and_a_cycle_with_an_edge_that_is_no_address)
{
	waits(POLL, LOCK(0), 0);
	holds(calls(), LOCK(0));
	EXPECT_EQ(verdict()->kind, NW_CAUSE_DEADLOCK);
	EXPECT_EQ(verdict()->confidence, NW_LIKELY);
}

TEST(a_lone_loop_is_proven_unless_it_polls_what_a_sleeping_task_could_write)
{
	stays(runs(POLL, RESET, 0));
	EXPECT_TRUE(blames(0, NW_EVIDENCE_NONE, NW_PROVEN));

	start_again();
	stays(polls(runs(POLL, RESET, 0), WORD(0), NW_POLL_WORD));
	EXPECT_TRUE(blames(0, NW_EVIDENCE_NONE, NW_LIKELY));
}

TEST(a_loop_that_either_of_two_functions_can_own_names_both_and_is_not_proven)
{
	runs(POLL, RESET, 0)->node.live.owner = (struct nw_owner) {
		NW_OWNER_OPEN, 5, .functions = { address_of(POLL), address_of(RESET) },
	};
	EXPECT_TRUE(says("likely cause: acme_poll or acme_reset on cpu 0, "));
	EXPECT_TRUE(blames(0, NW_EVIDENCE_NONE, NW_LIKELY));
	EXPECT_EQ(verdict()->culprit, 0);
}

TEST(a_task_that_sleeps_with_the_lock_is_blamed_and_a_busy_cpu_is_not)
{
	waits(XMIT, LOCK(0), 0);
	runs(XMIT, RESET, 0);
	will(sleeps(), NW_WRITE_UNLOCK, LOCK(0))->function = address_of(POLL);
	EXPECT_TRUE(says("cause: acme_poll on cpu 6, which went to sleep holding the lock\n"));
	EXPECT_TRUE(says("and pid 77 is on its way to unlock it in acme_poll; that task is on no"));
	EXPECT_TRUE(says("likely holder: asleep, cpu 6, pid 77 (dozer), "));
	EXPECT_EQ(verdict()->confidence, NW_LIKELY);
}

TEST(a_sleeper_that_only_has_the_address_is_not)
{
	waits(XMIT, LOCK(0), 0);
	saved[MAX_CPUS].own[7] = LOCK(0);
	sleeps()->node.live.words = &saved[MAX_CPUS];
	EXPECT_EQ(verdict()->confidence, NW_UNKNOWN);
}

TEST_HARNESS_MAIN
