// SPDX-License-Identifier: GPL-2.0
/* Events' names, against the PMUs in pmus/ and the symbols in kallsyms. */
#include "kselftest_harness.h"
#include "perf/event.h"
#include "perf/open.h"
#include "perf/parse.h"

static bool resolves(const char *text, const char *name, struct perf_event_attr attr)
{
	struct events events = {};
	bool same;

	events_add(&events, text);
	attr.size = sizeof(attr);
	same = events.count == 1 && !strcmp(events.list->name, name ?: text) &&
	       !memcmp(&events.list->attr, &attr, sizeof(attr));
	events_free(&events);
	return same;
}

#define RESOLVES(text, name, ...) resolves(text, name, (struct perf_event_attr) { __VA_ARGS__ })

/* Whether @text, as counters for the module, ends the program with @words. */
static bool is_refused(const char *text, const char *words)
{
	struct nmiwatch_counter counters[NMIWATCH_MAX_COUNTERS];
	struct events events = {};
	char message[512] = "";
	int ends[2], status;

	if (pipe(ends))
		return false;
	if (!fork()) {
		dup2(ends[1], STDERR_FILENO);
		events_add(&events, text);
		events_as_counters(&events, counters);
		_exit(0);
	}
	close(ends[1]);
	wait(&status);
	if (read(ends[0], message, sizeof(message) - 1) < 0 || !strstr(message, words))
		fprintf(stderr, "# %s: %s\n", text, message);
	close(ends[0]);
	return WEXITSTATUS(status) == 2 && strstr(message, words);
}

TEST(generic_and_raw_names_mean_what_they_do_in_perf)
{
	EXPECT_TRUE(RESOLVES("instructions", NULL, .type = 0, .config = 1));
	EXPECT_TRUE(RESOLVES("cs", NULL, .type = 1, .config = 3));
	EXPECT_TRUE(RESOLVES("dTLB-store-misses", NULL, .type = 3, .config = 0x10103));
	EXPECT_TRUE(RESOLVES("r1a8", NULL, .type = 4, .config = 0x1a8));
}

TEST(a_pmus_terms_go_to_the_bits_that_it_names)
{
	EXPECT_TRUE(RESOLVES("acme/event=0x1c2,edge/", NULL, .type = 42, .config = 0x1000400c2));
	EXPECT_TRUE(RESOLVES("acme/stalls/", NULL, .type = 42, .config = 0x40011));
	EXPECT_TRUE(RESOLVES("acme/stalls,edge=0/", NULL, .type = 42, .config = 0x11));
	EXPECT_TRUE(RESOLVES("acme/loads,port=9/", NULL, .type = 42, .config = 2, .config1 = 9));
	EXPECT_TRUE(RESOLVES("acme/config=7/", NULL, .type = 42, .config = 7));
}

TEST(modifiers_stay_in_the_name_and_the_period_does_not)
{
	EXPECT_TRUE(RESOLVES("cycles:u/500", "cycles:u", .sample_period = 500, .exclude_kernel = 1,
			     .exclude_hv = 1));
	EXPECT_TRUE(RESOLVES("cycles:uk", NULL, .type = 0));
	EXPECT_TRUE(RESOLVES("acme/event=1/k", NULL, .type = 42, .config = 1, .exclude_user = 1,
			     .exclude_hv = 1));
	EXPECT_TRUE(RESOLVES("acme/event=1/20", "acme/event=1/", .type = 42, .config = 1,
			     .sample_period = 20));
	EXPECT_TRUE(RESOLVES("acme/event=1//20", "acme/event=1/", .type = 42, .config = 1,
			     .sample_period = 20));
}

TEST(a_comma_among_terms_does_not_end_the_event)
{
	struct events events = {};

	events_add(&events, "cycles/9,acme/event=1,edge/,faults/3,faults:u");
	ASSERT_EQ(events.count, 4);
	EXPECT_STREQ(events.list[1].name, "acme/event=1,edge/");
	EXPECT_EQ(events.list[2].attr.sample_period, 3);
	events_free(&events);
}

#define WATCHES(text, address, bytes) \
	RESOLVES(text, NULL, .type = 5, .bp_type = 2, .bp_addr = (address), .bp_len = (bytes))

TEST(a_watchpoint_goes_to_its_variable)
{
	EXPECT_TRUE(WATCHES("mem:acme_state:w", 0xffffffffc0001000, 4));
	EXPECT_TRUE(WATCHES("mem:acme_state+0x10/8:w", 0xffffffffc0001010, 8));
	EXPECT_TRUE(WATCHES("mem:0xffff800080000002:w", 0xffff800080000002, 2));
}

TEST(a_mistake_is_refused_by_name)
{
	static const char *const cases[][2] = {
		{ "cylces", "unknown event 'cylces'. Did you mean cycles?" },
		{ "instr/100", "Did you mean instructions or branch-instructions?" },
		{ "stalls", "Did you mean acme/stalls/?" },
		{ "acme/stals/", "acme has no event 'stals'. Did you mean acme/stalls/?" },
		{ "acme/evnt=1/", "acme has no term 'evnt'. Did you mean event?" },
		{ "acne/stalls/", "no PMU called 'acne'. Did you mean acme?" },
		{ "acme/stalls", "lacks the slash" },
		{ "acme//", "acme has no event ''" },
		{ "acme/event=0x1000/", "too large for 'event'" },
		{ "acme/event=-1/", "takes a number, not '-1'" },
		{ "acme/loads/", "needs a value for port=" },
		{ "r12345678123456781", "unknown event" },
		{ "cycles:p", "the modifiers are" },
		{ "cycles:", "the modifiers are" },
		{ "cycles/0", "its period must be" },
		{ "cycles/", "its period must be" },
		{ "cycles/9223372036854775808", "its period must be" },
		{ "cycles,", "name is missing" },
		{ "", "name is missing" },
		{ "a\033[2J", "'a\\x1b[2J'" },
		{ "cs,cs/5", "'cs' is named twice" },
		{ "faults,page-faults", "is named twice: it is the same as 'faults'" },
		{ "cs,faults,cycles,branches,r1", "no room for the event 'r1'" },
		{ "mem:acme_stat:w", "no variable 'acme_stat'. Did you mean acme_state?" },
		{ "mem:acme_open:w", "acme_open is a function" },
		{ "mem:count:w", "2 variables are called count" },
		{ "mem:runqueues:w", "each CPU has a runqueues of its own" },
		{ "mem:acme_state", "is not of the form" },
		{ "mem:acme_state/3:w", "must be 1, 2, 4 or 8" },
		{ "mem:acme_state+4/8:w", "multiple of its length" },
		{ "mem:0x1000:w", "not an address in the kernel" },
		{ "mem:0xfffg:w", "'0xfffg' is not a number" },
		{ "cs/10", "takes no period" },
		{ "acme/stalls/", "'acme/stalls/' cannot be read in an NMI" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(is_refused(cases[i][0], cases[i][1]));
}

TEST_HARNESS_MAIN
