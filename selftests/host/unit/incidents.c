// SPDX-License-Identifier: GPL-2.0
/* From the text of /proc/nmiwatch/incidents to what "nmiwatch incidents" prints. */
#include <stdlib.h>

#include "incidents/print.h"
#include "incidents/seen.h"
#include "incidents/show.h"
#include "lib/alloc.h"
#include "module/advice.h"
#include "module/status.h"
#include "output.h"
#include "profile/output.h"

/* Last, because it defines some of the same macros. */
#include "kselftest_harness.h"

#define WAITER \
	"incident id=7 kind=lockup cpu=1 pid=244 comm=sh time=100.000005 length_us=3000000 uncertainty_us=9 ended=1 samples=150 excused=0 symptom=lock function=acme_xmit"
#define STACK "stack samples=150\n _raw_spin_lock+0x29/0x30\n acme_xmit+0x4e/0x70 [acme]\n"
#define HOLDER " culprit=acme_reset.isra.0 culprit_module=acme"

static const char proven[] =
	WAITER HOLDER " confidence=proven culprit_cpu=3 culprit_pid=242 lock=ffff888004a1c048 lock_cache=kmalloc-512 lock_offset=72\n"
	"evidence it let go; kind=x was not its  name\n"
	"step cpu=1 pid=244 function=acme_xmit function_module=acme waits_for=lock evidence=owner\n"
	"step pid=242\n"
	"culprit_stack\n acme_reset.isra.0+0x5f/0x70 [acme]\n </IRQ>\n kthread+0x8/0x10\n (cut short)\n"
	STACK;
static const char unknown[] = WAITER " confidence=unknown suspects=acme_b,acme_a\n" STACK;

#define SLEEPER \
	"incident id=8 kind=hung pid=88 comm=a\\x20b time=100.000005 length_us=2000000 uncertainty_us=0 ended=0 samples=1 excused=0 symptom=sleep function=acme_read"

/* There is no module, and no profile is written. */
void need_watchdog(void) { }
const char *load_advice(void) { return ""; }
bool output_write(const char *path, const struct profile *profile) { return true; }

/* Of the first incident in @file. */
static char *printed(const char *file, bool json)
{
	const struct incident *first;
	struct incidents all;

	incidents_parse(&all, xstrdup(file));
	first = all.list;
	begin_output();
	if (json)
		incident_print(first, false, true);
	else
		incidents_print_groups(&all, &first, 1, false);
	incidents_free(&all);
	return end_output();
}

/* What a run of --follow prints at first, by the file of --seen. */
static char *news(struct incidents_request *request, const char *file)
{
	struct incidents before, now;

	incidents_read_seen(&before, request->seen);
	incidents_parse(&now, xstrdup(file));
	begin_output();
	incidents_show_news(request, &before, &now);
	incidents_free(&before);
	incidents_free(&now);
	return end_output();
}

TEST(the_json_has_the_whole_verdict)
{
	printed(proven, true);
	EXPECT_HAS("\"signature\":\"acme_reset\",");
	EXPECT_HAS("\"confidence\":\"proven\",\"evidence\":\"it let go; kind=x was not its  name\",\"culprit_cpu\":3,\"culprit_pid\":242,");
	EXPECT_HAS("\"culprit_stack\":[{\"function\":\"acme_reset.isra.0\",\"module\":\"acme\",\"offset\":95},{\"function\":\"kthread\",\"offset\":8}],");
	EXPECT_HAS("\"chain\":[{\"cpu\":1,\"pid\":244,\"function\":\"acme_xmit\",\"waits_for\":\"lock\",\"evidence\":\"owner\"},{\"cpu\":null,\"pid\":242,\"function\":null,\"waits_for\":null,\"evidence\":null}],");
	EXPECT_HAS("\"lock\":{\"address\":\"ffff888004a1c048\",\"symbol\":null,\"cache\":\"kmalloc-512\",\"offset\":72},");
	EXPECT_HAS("\"frames\":[\"_raw_spin_lock+0x29/0x30\",\"acme_xmit+0x4e/0x70 [acme]\"]}]");
	printed(WAITER " lock=ffffffffc0414948 lock_in=acme_lock culprit_cpu=0\n", true);
	EXPECT_HAS("\"symbol\":\"acme_lock\",\"cache\":null,\"offset\":null}");
	EXPECT_HAS("\"culprit_cpu\":0,");
}

TEST(an_older_modules_culprit_is_likely_and_the_rest_is_empty)
{
	printed(WAITER HOLDER "\n" STACK, true);
	EXPECT_HAS("\"confidence\":\"likely\",\"evidence\":null,\"culprit_cpu\":null,\"culprit_pid\":null,\"culprit_stack\":null,\"suspects\":[],\"chain\":[],\"lock\":null,");
	printed(WAITER "\n" STACK, true);
	EXPECT_HAS("\"confidence\":\"unknown\",");
}

TEST(the_frames_under_a_newer_modules_line_go_to_no_stack)
{
	printed(WAITER "\n" STACK "later_stack\n later+0x1/0x2\n", true);
	EXPECT_FALSE(strstr(output, "later"));
}

TEST(suspects_make_the_signature_only_if_they_are_accused)
{
	printed(WAITER " confidence=likely culprit_cpu=3 suspects=b.cold,a.isra.0,b\n", true);
	EXPECT_HAS("\"signature\":\"a|b\",");
	EXPECT_HAS("\"suspects\":[\"b.cold\",\"a.isra.0\",\"b\"],");
	printed(unknown, true);
	EXPECT_HAS("\"signature\":\"lock:acme_xmit\",");
	printed(SLEEPER " confidence=likely culprit_pid=7 suspects=b,a\n", true);
	EXPECT_HAS("\"signature\":\"a|b\",");
	printed(SLEEPER " confidence=unknown culprit_pid=7 suspects=b,a\n", true);
	EXPECT_HAS("\"signature\":\"sleep:acme_read\",");
}

TEST(the_text_has_the_evidence_and_another_culprits_stack)
{
	printed(proven, false);
	EXPECT_HAS("\n  evidence: proven; it let go;");
	EXPECT_HAS("\n  culprit's stack, cpu 3, pid 242:\n    acme_reset.isra.0+0x5f/0x70 [acme]\n");
	printed(WAITER " culprit_cpu=1 culprit_pid=9\nculprit_stack\n asleep+0x1/0x2\n", false);
	EXPECT_HAS("asleep");
	printed(WAITER " culprit_cpu=1 culprit_pid=244\nculprit_stack\n itself+0x1/0x2\n", false);
	EXPECT_FALSE(strstr(output, "itself"));
}

TEST(a_hung_task_has_no_cpu)
{
	static const char hung[] = SLEEPER HOLDER " confidence=proven culprit_pid=7 cut=1 cycle=0\n"
				   "culprit_stack\n acme_reset+0x5f/0x70 [acme]\n";

	printed(hung, true);
	EXPECT_HAS("\"kind\":\"hung\",\"cpu\":null,\"pid\":88,\"comm\":\"a\\\\x20b\",");
	EXPECT_HAS("\"cut\":true,\"cycle\":0,");
	printed(hung, false);
	EXPECT_HAS(" hung, 2000.0 ms and going on, pid 88 (a\\x20b)\n");
	EXPECT_HAS("\n  culprit's stack, pid 7:\n");
	EXPECT_FALSE(strstr(output, "cpu"));
}

FIXTURE(follow) {
	char path[32];
	struct incidents_request request;
};

FIXTURE_SETUP(follow)
{
	snprintf(self->path, sizeof(self->path), P_tmpdir "/seen.XXXXXX");
	close(mkstemp(self->path));
	self->request.seen = self->path;
}

FIXTURE_TEARDOWN(follow)
{
	unlink(self->path);
}

TEST_F(follow, a_later_verdict_gets_one_more_line_but_no_more_weight)
{
	news(&self->request, unknown);
	EXPECT_HAS("pid 244 (sh): lock:acme_xmit\n");
	EXPECT_STREQ("", news(&self->request, unknown));
	self->request.nr_outputs = 1;
	news(&self->request, proven);
	EXPECT_HAS("pid 244 (sh), later verdict (proven): acme_reset\n");
	EXPECT_EQ(0, self->request.profile.nr_stacks);
	EXPECT_STREQ("", news(&self->request, proven));
}

TEST_F(follow, a_hung_task_gets_another_line_when_another_task_is_blamed)
{
	news(&self->request, SLEEPER HOLDER " confidence=likely culprit_pid=7\n");
	EXPECT_STREQ("", news(&self->request, SLEEPER HOLDER " confidence=likely culprit_pid=7\n"));
	news(&self->request, SLEEPER HOLDER " confidence=likely culprit_pid=9\n");
	EXPECT_HAS("later verdict (likely): acme_reset\n");
}

TEST_F(follow, what_an_older_release_has_seen_is_not_shown_again)
{
	FILE *file = fopen(self->path, "w");

	fputs("nmiwatch incidents seen\n6 99000000 1\n7 100000005 1\n", file);
	fclose(file);
	EXPECT_STREQ("", news(&self->request, proven));
}

TEST_HARNESS_MAIN
