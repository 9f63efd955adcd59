// SPDX-License-Identifier: GPL-2.0
/* The verdict on a lock's holder, which goes on running and taking interrupts meanwhile. */
#include "kselftest_harness.h"
#include "smp/machine.h"
#include "watchdog/incident/life_cycle.h"

enum { WAITER, HOLDER };

#define BLAMED "likely cause: acme_poll on cpu 1, which holds the lock"

static struct nw_profile *holders(enum nw_kind kind)
{
	return &nw_incidents[HOLDER].samples[kind].profile;
}

/* @outer is the caller of @inner, or with NMIWATCH_FRAME_PC the code that it has interrupted. */
static void add_samples(struct nw_profile *profile, unsigned int count, u8 context,
			unsigned int inner, unsigned int outer, unsigned int outer_kind)
{
	struct nw_sample sample = { .context = context, .nr_frames = 2 };

	sample.frames[0] = nw_frame(NMIWATCH_FRAME_PC, address_of(inner));
	sample.frames[1] = nw_frame(outer_kind, address_of(outer) + 1);
	while (count--)
		nw_profile_add(profile, &sample);
}

static void add_polls(unsigned int count)
{
	add_samples(holders(NW_KIND_HOG), count, NMIWATCH_CONTEXT_TASK, POLL, XMIT,
		    NMIWATCH_FRAME_RETURN);
}

static void pile_up(void)
{
	this_cpu = HOLDER;
	begin(NW_KIND_HOG, POLL, XMIT);
	this_cpu = WAITER;
	begin(NW_KIND_STALL, SLOWPATH, OTHERS);
	clock_ns += THRESH_NS;
	post_report(NW_KIND_STALL, NW_LOCKUP);
	this_cpu = HOLDER;
	advance(NW_KIND_HOG);
}

static void report(void)
{
	this_cpu = WAITER;
	drain();
	end(NW_KIND_STALL);
	drain();
}

static int lookups_left;

static void add_polls_when_due(void)
{
	if (!--lookups_left)
		add_polls(100);
}

/* The one sample outside its loop counts against each frame until the others come. */
TEST(samples_that_come_during_the_analysis_do_not_move_the_blame_to_a_caller)
{
	boot(2);
	on_lookup = add_polls_when_due;
	for (int round = 1; lookups_left <= 0; round++) {
		pile_up();
		add_polls(11);
		add_samples(holders(NW_KIND_HOG), 1, NMIWATCH_CONTEXT_TASK, OTHERS + 1, POLL,
			    NMIWATCH_FRAME_PC);
		lookups_left = round;
		report();
		ASSERT_EQ(count_lines(BLAMED), round);
	}
}

/* On the way in and out of an interrupt, the context is still the task's. */
TEST(an_interrupt_of_the_moment_is_not_blamed_in_any_of_its_stages)
{
	static const u8 contexts[] = {
		NMIWATCH_CONTEXT_TASK, NMIWATCH_CONTEXT_HARDIRQ, NMIWATCH_CONTEXT_SOFTIRQ
	};

	boot(2);
	for (unsigned int i = 0; i < ARRAY_SIZE(contexts); i++) {
		struct nw_outlook interrupted;

		pile_up();
		interrupted = *outlook();
		begin(NW_KIND_STALL, OTHERS + 1, POLL);
		*outlook() = interrupted;
		nw_profile_clear(holders(NW_KIND_STALL));
		add_samples(holders(NW_KIND_STALL), 2, contexts[i], OTHERS + 1, POLL,
			    NMIWATCH_FRAME_PC);
		report();
		ASSERT_EQ(count_lines(BLAMED), i + 1);
	}
}

TEST_HARNESS_MAIN
