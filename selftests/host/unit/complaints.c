// SPDX-License-Identifier: GPL-2.0
/* The kernel's complaints: their wordings, and the search for them in a made-up log. */
#include <linux/kmsg_dump.h>
#include <linux/limits.h>
#include <linux/sched/clock.h>
#include <linux/time64.h>

#include "kselftest_harness.h"
#include "watchdog/snapshot/complaint.h"

#define NOW_S		100
#define ERROR		"<3>[   99.000000] "
#define EXITED(pid)	"note: a[" #pid "] exited with irqs disabled"
#define MIGHT_SLEEP	"BUG: sleeping function called from invalid context at mm/slab.h:7"
#define SLEEPER(pid)	"in_atomic(): 1, irqs_disabled(): 0, non_block: 0, pid: " #pid ", name: a"

/* NULL stands for a message that is lost. */
static const char *messages[2 * NW_COMPLAINT_MESSAGES];
static unsigned int nr_messages;
static struct nw_complaint found[4];

u64 local_clock(void)
{
	return NOW_S * NSEC_PER_SEC;
}

void kmsg_dump_rewind(struct kmsg_dump_iter *iter)
{
	*iter = (struct kmsg_dump_iter) { .next_seq = nr_messages };
}

bool kmsg_dump_get_line(struct kmsg_dump_iter *iter, bool syslog, char *line, size_t size,
			size_t *len)
{
	while (iter->cur_seq < nr_messages && !messages[iter->cur_seq])
		iter->cur_seq++;
	if (iter->cur_seq >= nr_messages)
		return false;
	*len = snprintf(line, size, "%s\n", messages[iter->cur_seq++]);
	if (*len >= size)
		*len = 0;
	return true;
}

static void say(const char *message)
{
	messages[nr_messages++] = message;
}

static unsigned int find(u64 max_age_ns)
{
	char line[1024];

	return nw_find_complaints(found, ARRAY_SIZE(found), max_age_ns, line, sizeof(line));
}

/* Returns the pid, or -1 if @text is not a complaint of this @kind. */
static int pid_in(const char *text, enum nw_complaint_kind kind)
{
	struct nw_wording said = nw_parse_complaint(text);

	return said.kind == kind ? said.pid : -1;
}

TEST(a_complaint_without_a_task_has_its_kind)
{
	static const char *const leaks[] = {
		"softirq: huh, entered softirq 6 TASKLET 00000000c0ffee00 with preempt_count 00000100, exited with 00000101?",
		"timer: poll+0x0/0x20 [acme] preempt leak: 00000100 -> 00000101",
		"initcall start+0x0/0x1000 [acme] returned with preemption imbalance ",
		"BUG: workqueue leaked something new",
		"WARNING: lock held when returning to user space!",
	};

	for (size_t i = 0; i < ARRAY_SIZE(leaks); i++)
		EXPECT_EQ(pid_in(leaks[i], NW_COMPLAINT_LEAKED), 0);
	EXPECT_EQ(pid_in(MIGHT_SLEEP, NW_COMPLAINT_SLEPT), 0);
}

TEST(no_name_of_a_task_hides_its_pid)
{
	static const char *const names[] = {
		"", "kworker/0:1", "a/7/0x1", "/7/0x1/7\n ", "a[7]\n ", "[7] exited with", "\377%p$",
		"123456789012345", "/0x1", ", pid: 7, name:",
	};
	static const struct {
		const char *format;
		enum nw_complaint_kind kind;
	} all[] = {
		{ "BUG: scheduling while atomic: %s/4194303/0x00000002", NW_COMPLAINT_SLEPT },
		{ "in_atomic(): 1, irqs_disabled(): 128, non_block: 0, pid: 4194303, name: %s",
		  NW_COMPLAINT_SLEPT },
		{ "note: %s[4194303] exited with preempt_count 1", NW_COMPLAINT_EXITED },
		{ "note: %s[4194303] exited with irqs disabled", NW_COMPLAINT_EXITED },
		{ "BUG: workqueue leaked lock or atomic: %s/0x00000001/4194303\n     last function: f",
		  NW_COMPLAINT_LEAKED },
		{ "BUG: workqueue leaked lock or atomic: %s/0x00000001/0/4194303\n     last function: f",
		  NW_COMPLAINT_LEAKED },
		{ "BUG: workqueue leaked atomic, lock or RCU: %s[4194303]\n     preempt=0x00000001",
		  NW_COMPLAINT_LEAKED },
		{ "%s/4194303 is leaving the kernel with locks still held!", NW_COMPLAINT_LEAKED },
	};
	char text[256];

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(names); j++) {
			snprintf(text, sizeof(text), all[i].format, names[j]);
			EXPECT_EQ(pid_in(text, all[i].kind), 4194303) TH_LOG("%s", text);
		}
	}
}

TEST(what_only_looks_like_a_complaint_is_none)
{
	static const char *const others[] = {
		"", "note: ", "note: a[", "nmiwatch: " EXITED(7), "nmiwatch:   " MIGHT_SLEEP,
		EXITED(99999999999), "BUG: scheduling while atomic: a/7/0x",
		"note: [7]: segfault at 0 in a[7] exited with irqs disabled",
		"initcall start+0x0/0x10 returned 0 after 3 usecs",
		"initcall start+0x0/0x10 returned with disabled interrupts ",
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		EXPECT_EQ(pid_in(others[i], NW_COMPLAINT_NONE), 0);
}

TEST(each_pid_has_its_newest_and_the_newest_comes_first)
{
	say("<6>[   10.000000] " EXITED(1));
	say("<6>[   20.000000] " EXITED(2));
	say("<6>[   30.000000] " EXITED(3));
	say("<3>[   40.500000][    T2] BUG: scheduling while atomic: a/2/0x00000002");
	ASSERT_EQ(find(70 * NSEC_PER_SEC), 2);
	EXPECT_EQ(found[0].kind, NW_COMPLAINT_SLEPT);
	EXPECT_EQ(found[0].age_ns, 59500 * NSEC_PER_MSEC);
	EXPECT_STREQ(found[0].text, "BUG: scheduling while atomic: a/2/0x00000002");
	EXPECT_EQ(found[1].pid, 3);
	EXPECT_EQ(find(U64_MAX), 3);

	say(ERROR EXITED(4));
	say(ERROR EXITED(5));
	EXPECT_EQ(find(U64_MAX), ARRAY_SIZE(found));
}

TEST(user_space_cannot_complain)
{
	say("<11>[   99.000000] " EXITED(1));
	say("<8>[   99.000000] " EXITED(2));
	say(ERROR "a\n" ERROR EXITED(3));
	say(ERROR MIGHT_SLEEP);
	say("<11>[   99.000000] " SLEEPER(4));
	ASSERT_EQ(find(U64_MAX), 1);
	EXPECT_EQ(found[0].pid, 0);
}

TEST(a_later_message_gives_the_pid)
{
	say(ERROR MIGHT_SLEEP);
	say(ERROR "eth0: link up");
	say(NULL);
	say(ERROR SLEEPER(7));
	ASSERT_EQ(find(U64_MAX), 1);
	EXPECT_EQ(found[0].pid, 7);
	EXPECT_STREQ(found[0].text, MIGHT_SLEEP);
}

TEST(two_complaints_at_once_name_no_pid)
{
	say(ERROR MIGHT_SLEEP);
	say(ERROR MIGHT_SLEEP);
	say(ERROR SLEEPER(7));
	say(ERROR SLEEPER(8));
	ASSERT_EQ(find(U64_MAX), 1);
	EXPECT_EQ(found[0].pid, 0);
}

TEST(the_text_is_one_printable_line)
{
	say(ERROR "BUG: workqueue leaked lock or atomic: a\n" ERROR "\033/0x00000001/7\n"
	    ERROR "     last function: f");
	ASSERT_EQ(find(U64_MAX), 1);
	EXPECT_EQ(found[0].pid, 7);
	EXPECT_STREQ(found[0].text,
		     "BUG: workqueue leaked lock or atomic: a ?/0x00000001/7 last function: f");

	say(ERROR MIGHT_SLEEP MIGHT_SLEEP);
	ASSERT_EQ(find(U64_MAX), 2);
	EXPECT_EQ(strlen(found[0].text), sizeof(found[0].text) - 1);
}

TEST(without_time_stamps_no_complaint_is_recent)
{
	say("<6>" EXITED(1));
	say("<6>[    C0] " EXITED(2));
	EXPECT_EQ(find(NOW_S * NSEC_PER_SEC), 0);
	ASSERT_EQ(find(U64_MAX), 2);
	EXPECT_EQ(found[0].age_ns, U64_MAX);
}

TEST(only_the_latest_messages_are_read)
{
	EXPECT_EQ(find(U64_MAX), 0);
	say(ERROR EXITED(1));
	while (nr_messages < NW_COMPLAINT_MESSAGES)
		say(ERROR "eth0: link up");
	EXPECT_EQ(find(U64_MAX), 1);
	say(ERROR "eth0: link up");
	EXPECT_EQ(find(U64_MAX), 0);
}

TEST_HARNESS_MAIN
