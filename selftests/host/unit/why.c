// SPDX-License-Identifier: GPL-2.0
/* From the text of /proc/nmiwatch/why to what "nmiwatch why" prints. */
#include <json-c/json.h>
#include <stdlib.h>

#include "lib/alloc.h"
#include "output.h"
#include "why/print.h"

/* Last, because it defines some of the same macros. */
#include "kselftest_harness.h"

#define RECORD(kind, who) \
	"incident id=0 kind=" kind " " who " time=1.000000 length_us=2000000 uncertainty_us=0 ended=0 samples=1 excused=0 symptom=sleep "
#define HUNG(pid, function)	RECORD("hung", "pid=" #pid " comm=t" #pid) "function=" #function " "
#define STEP(pid, function, wait) \
	"step pid=" #pid " comm=t" #pid " function=" #function " waits_for=" #wait "\n"
#define ALSO(pid)	"also pid=" #pid " comm=t" #pid " length_us=" #pid "00000\n"
#define BLAME(pid)	"culprit=reset culprit_module=acme confidence=likely culprit_pid=" #pid
#define STACK(function)	"stack samples=1\n " #function "+0x1/0x2\n"

#define READERS \
	HUNG(10, read) BLAME(7) "\nevidence it owns the mutex\n" \
	STEP(10, read, mutex) STEP(7, reset, completion) "culprit_stack\n reset+0x1/0x2\n" \
	STACK(read) ALSO(11) ALSO(12) ALSO(40) ALSO(14)

static bool stuck;

static char *printed(const char *file, bool json)
{
	struct incidents answer;

	incidents_parse(&answer, xstrdup(file));
	begin_output();
	stuck = why_print(&answer, json);
	incidents_free(&answer);
	return end_output();
}

static const char *json_at(const char *file, const char *pointer)
{
	static json_object *all;
	json_object *member;

	json_object_put(all);
	all = json_tokener_parse(printed(file, true));
	if (json_pointer_get(all, pointer, &member))
		return "absent";
	return json_object_get_string(member) ?: "null";
}

TEST(the_cause_is_on_top_and_only_tasks_that_hold_up_nobody_are_folded)
{
	static const char file[] =
		HUNG(7, reset) "confidence=unknown\n" STEP(7, reset, completion) STACK(reset)
		READERS
		HUNG(30, write) BLAME(7) "\n"
		STEP(30, write, rwsem) STEP(11, read, mutex) STEP(7, reset, completion);

	EXPECT_STREQ("likely cause: reset [acme] in pid 7\n"
		     "evidence: likely; it owns the mutex\n"
		     "pid 7 (t7), waiting for a completion, in reset, for 2.0 s\n"
		     "      reset+0x1/0x2\n"
		     "\\_ 4 tasks, waiting for a mutex, in read, for up to 4.0 s: pids 10 (t10), 12 (t12), 14 (t14) and 1 more\n"
		     "\\_ pid 11 (t11), waiting for a mutex, in read, for 1.1 s\n"
		     "   \\_ pid 30 (t30), waiting for an rwsem, in write, for 2.0 s\n",
		     printed(file, false));
	EXPECT_TRUE(stuck);
}

TEST(a_task_with_a_weaker_verdict_than_its_tree_says_so)
{
	printed(READERS HUNG(30, write) "confidence=unknown\n"
		STEP(30, write, rwsem) STEP(7, reset, completion), false);
	EXPECT_HAS("\n\\_ pid 30 (t30), waiting for an rwsem, in write, for 2.0 s, confidence unknown\n");
}

TEST(a_cycle_is_one_tree_with_each_members_stack)
{
	static const char file[] =
		HUNG(5, ab) "culprit=ba confidence=proven culprit_pid=6 cycle=0\n"
		STEP(5, ab, mutex) STEP(6, ba, mutex) STACK(ab) ALSO(9)
		HUNG(6, ba) "culprit=ba confidence=proven culprit_pid=6 cycle=0\n"
		STEP(6, ba, mutex) STEP(5, ab, mutex) STACK(ba);

	EXPECT_STREQ("likely cause: ba in pid 6, in a deadlock\n"
		     "evidence: proven\n"
		     "pid 6 (t6), waiting for a mutex, in ba, for 2.0 s\n"
		     "      ba+0x1/0x2\n"
		     "\\_ pid 5 (t5), waiting for a mutex, in ab, for 2.0 s\n"
		     "         ab+0x1/0x2\n"
		     "   \\_ pid 6 (t6) again, which closes the cycle\n"
		     "\\_ pid 9 (t9), waiting for a mutex, in ab, for 0.9 s\n",
		     printed(file, false));
	printed(HUNG(5, aa) "culprit=aa confidence=proven culprit_pid=5 cycle=0\n"
		STEP(5, aa, mutex), false);
	EXPECT_HAS("in pid 5, in a self-deadlock\n");
	EXPECT_HAS("\n\\_ pid 5 (t5) again");
}

#define CUT HUNG(1, a) BLAME(7) " cut=1\n" STEP(1, a, mutex) STEP(2, b, work) STEP(7, reset, io)

TEST(a_cut_chain_shows_its_gap_unless_other_chains_fill_it)
{
	printed(CUT, false);
	EXPECT_HAS("\n\\_ by way of others: pid 2 (t2), waiting for a work item, in b\n   \\_ pid 1 ");
	printed(CUT HUNG(4, d) BLAME(7) "\n"
		STEP(4, d, mutex) STEP(2, b, work) STEP(3, c, mutex) STEP(7, reset, io), false);
	EXPECT_HAS("\n\\_ pid 3 (t3), waiting for a mutex, in c\n   \\_ pid 2 ");
}

TEST(a_long_chain_stays_within_the_screen)
{
	char *file = NULL;
	size_t size;
	FILE *to = open_memstream(&file, &size);

	for (int pid = 2; pid <= 2000; pid++)
		fprintf(to, RECORD("hung", "pid=%d comm=t") "\nstep pid=%d\nstep pid=%d\n", pid,
			pid, pid - 1);
	fclose(to);
	printed(file, false);
	EXPECT_HAS("\n                           \\_ pid 2000 (t), for 2.0 s, behind pid 1999 (t)\n");
	free(file);
}

TEST(a_chain_may_end_on_a_cpu)
{
	printed(HUNG(1, a) "suspects=x,y confidence=likely culprit_cpu=3 culprit_pid=9\n"
		STEP(1, a, rcu) "step cpu=3 pid=9 function=x\nculprit_stack\n x+0x1/0x2\n"
		RECORD("hog", "cpu=3 pid=9 comm=spin") "function=x\nstep cpu=3 pid=9\n", false);
	EXPECT_HAS("likely cause: x or y on cpu 3\n");
	EXPECT_HAS("\ncpu 3, pid 9 (spin), in a hog, in x, for 2.0 s\n      x+0x1/0x2\n\\_ pid 1 ");
}

TEST(a_leaker_is_named_with_no_function_and_no_stack)
{
	printed(HUNG(1, a) "confidence=unknown culprit_pid=9\n" STEP(1, a, mutex) "step pid=9 comm=x\n"
		RECORD("task", "pid=9 comm=x") "function=idle\n" STACK(idle)
		HUNG(2, b) "confidence=unknown\n" STEP(2, b, mutex) "step\n", false);
	EXPECT_HAS("cause not found\nevidence: unknown\npid 9 (x), not blocked\n\\_ pid 1 ");
	EXPECT_HAS("\na task that has exited\n\\_ pid 2 ");
}

TEST(tasks_that_wait_alike_for_nobody_share_a_tree)
{
	printed(HUNG(1, a) "\n" STEP(1, a, freeze) STACK(a) ALSO(2), false);
	EXPECT_HAS("\n2 tasks, waiting for a frozen filesystem, in a, for up to 2.0 s: pids 1 (t1), 2 (t2)\n      a+");
}

TEST(nothing_is_stuck_if_no_task_is_blocked)
{
	EXPECT_STREQ("No task is blocked, and no CPU is stuck.\n", printed("", false));
	EXPECT_FALSE(stuck);
	EXPECT_STREQ("pid 9 (x), not blocked\n", printed(RECORD("task", "pid=9 comm=x"), false));
	EXPECT_FALSE(stuck);
	EXPECT_STREQ("[ ]", json_at("", "/incidents"));
	EXPECT_STREQ("3", json_at("skipped tasks=3\n", "/skipped_tasks"));
	EXPECT_TRUE(stuck);
}

TEST(the_json_has_an_incident_for_each_task)
{
	EXPECT_STREQ("10", json_at(READERS, "/incidents/0/chain/0/pid"));
	EXPECT_STREQ("14", json_at(READERS, "/incidents/4/pid"));
	EXPECT_STREQ("t14", json_at(READERS, "/incidents/4/comm"));
	EXPECT_STREQ("1400000", json_at(READERS, "/incidents/4/length_us"));
	EXPECT_STREQ("null", json_at(READERS, "/incidents/4/cpu"));
	EXPECT_STREQ("14", json_at(READERS, "/incidents/4/chain/0/pid"));
	EXPECT_STREQ("7", json_at(READERS, "/incidents/4/chain/1/pid"));
	EXPECT_STREQ("reset", json_at(READERS, "/incidents/4/signature"));
	EXPECT_STREQ("absent", json_at(READERS, "/incidents/5"));
}

TEST_HARNESS_MAIN
