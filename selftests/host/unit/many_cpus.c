// SPDX-License-Identifier: GPL-2.0
/* What it costs when every CPU is stuck, and that the short cuts change no answer. */
#include <sys/mman.h>

#include "health.h"
#include "kselftest_harness.h"
#include "smp/machine.h"
#include "watchdog/detect/holders.h"
#include "watchdog/incident/life_cycle.h"

#define STEP_NS		(PERIOD_NS / 2)
#define SPREAD_STEPS	128

/* CPU 0 spins in acme_poll, and all others do this. */
struct bug {
	enum nw_kind kind;
	enum nw_state state;
	unsigned int leaf;	/* OTHERS gives each a place of its own */
	unsigned int caller;
	bool goes_silent;	/* its NMIs stop once it is confirmed */
	void (*vary)(struct nw_outlook *outlook);
};

struct outcome {
	u64 in_pulses, in_printer;	/* the work, for each CPU */
	unsigned int reports, logged, blamed;
};

static struct outcome *outcome;

/* What the NMI of a stuck CPU asks about the others, and what a row of the status does. */
static void ask_about_others(const struct bug *bug)
{
	u64 before = work;

	take_nmi();
	nw_other_is_healthy(this_cpu, clock_ns);
	nw_takes_nmis(this_cpu);
	if (bug->leaf == SLOWPATH)
		nw_holder_facts(clock_ns, PERIOD_NS / 2);
	outcome->in_pulses += work - before;
}

static void print(void)
{
	u64 before = work;

	drain();
	outcome->in_printer += work - before;
}

/* Returns whether this CPU has posted anything. */
static bool look(const struct bug *bug, unsigned int step, unsigned int first_step)
{
	enum nw_kind kind = bug->goes_silent ? NW_KIND_SILENCE : bug->kind;
	unsigned int leaf = bug->leaf == OTHERS ? OTHERS + this_cpu : bug->leaf;
	const struct nw_incident *incident;

	if (step < first_step || kind == NW_KIND_STORM || kind == NW_KIND_HOG) {
		take_nmi();
		beat();
	}
	if (step < first_step)
		return false;
	if (step == first_step) {
		begin(bug->kind, this_cpu ? leaf : POLL, bug->caller);
		if (bug->vary && this_cpu)
			bug->vary(outlook());
		if (bug->goes_silent)
			begin(NW_KIND_SILENCE, 0, 0);
	}
	if (kind != NW_KIND_SILENCE)
		ask_about_others(bug);
	incident = advance(kind);
	if (incident->length.ns == THRESH_NS)
		return post_report(kind, bug->state);
	if (incident->length.ns != 2 * THRESH_NS || bug->state != NW_LOCKUP)
		return false;
	nw_post_reminder(pending_of(kind), &incident->length);
	return true;
}

static void count_outcome(enum nw_kind kind)
{
	static struct nw_entry entry;

	outcome->reports = count_lines("nmiwatch: kind: ");
	for_each_possible_cpu(this_cpu)
		outcome->logged += nw_pending_has(pending_of(kind), NW_LOGGED);
	for (unsigned int slot = 0; slot < NW_SLOTS; slot++) {
		if (nw_incident_log_read(slot, &entry) && entry.incident.cpu)
			outcome->blamed += entry.finding.culprit == address_of(POLL);
	}
}

/* With @spread the CPUs get stuck one after another, over 3 s, and each prints for itself. */
static void play(const struct bug *bug, bool spread)
{
	enum nw_kind kind = bug->goes_silent ? NW_KIND_SILENCE : bug->kind;

	for (unsigned int step = 0; step <= SPREAD_STEPS + 2 * THRESH_NS / STEP_NS; step++) {
		clock_ns += STEP_NS;
		for_each_possible_cpu(this_cpu) {
			unsigned int first_step = spread ? this_cpu * SPREAD_STEPS / nr_cpu_ids : 0;

			if (look(bug, step, first_step) && spread)
				print();
		}
		this_cpu = 0;
		if (nw_needs_attention())
			print();
	}
	count_outcome(kind);
	for_each_possible_cpu(this_cpu) {
		end(kind);
		print();
	}
	outcome->in_pulses /= nr_cpu_ids;
	outcome->in_printer /= nr_cpu_ids;
}

/* Each machine gets a process of its own. If that fails, nothing is logged. */
static struct outcome measure(const struct bug *bug, bool spread, unsigned int nr_cpus)
{
	int status;

	outcome = mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		       -1, 0);
	if (!fork()) {
		boot(nr_cpus);
		play(bug, spread);
		_exit(0);
	}
	return wait(&status) < 0 || status ? (struct outcome) {} : *outcome;
}

/* Work that grows with the square would be eight times as much for each CPU. */
static void expect_linear(struct __test_metadata *_metadata, struct bug bug, bool one_cause)
{
	for (int spread = 0; spread < 2; spread++) {
		struct outcome few = measure(&bug, spread, 128), all = measure(&bug, spread, 1024);

		TH_LOG("%s, blocks a CPU at 128 and 1,024: pulses %llu, %llu; printer %llu, %llu",
		       spread ? "in turn" : "at once", few.in_pulses, all.in_pulses, few.in_printer,
		       all.in_printer);
		EXPECT_GT(few.in_printer, 0);
		EXPECT_LE(all.in_pulses, few.in_pulses * 9 / 8);
		EXPECT_LE(all.in_printer, few.in_printer * 9 / 8);
		EXPECT_EQ(all.logged, 1024);
		EXPECT_EQ(all.reports, few.reports);
		if (!spread || (one_cause && bug.state == NW_LOCKUP))
			EXPECT_EQ(all.reports, 1);
		if (one_cause)
			EXPECT_GE(all.blamed, 15);
	}
}

TEST(the_work_is_linear_if_all_wait_for_one_lock)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_STALL, NW_LOCKUP, SLOWPATH, XMIT }, true);
}

TEST(and_if_all_spin_in_different_places)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_STALL, NW_LOCKUP, OTHERS, XMIT }, false);
}

static void poll_own_word(struct nw_outlook *outlook)
{
	outlook->polls[0] = (struct nw_poll) { WORD(this_cpu), 4 };
}

TEST(and_if_all_poll_different_words)
{
	expect_linear(_metadata, (struct bug) {
		NW_KIND_STALL, NW_LOCKUP, OTHERS, XMIT, .vary = poll_own_word
	}, false);
}

static void await_own_lock(struct nw_outlook *outlook)
{
	outlook->lock = LOCK(this_cpu);
}

TEST(and_if_all_wait_for_different_locks)
{
	expect_linear(_metadata, (struct bug) {
		NW_KIND_STALL, NW_LOCKUP, SLOWPATH, XMIT, .vary = await_own_lock
	}, false);
}

TEST(and_if_all_call_one_that_is_stuck)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_STALL, NW_LOCKUP, CALL, XMIT }, true);
}

TEST(and_if_all_are_silent)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_SILENCE, NW_LOCKUP }, false);
}

TEST(and_if_all_stall_and_then_fall_silent)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_STALL, NW_LOCKUP, OTHERS, XMIT, true },
		      false);
}

TEST(and_if_all_are_in_storms)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_STORM, NW_REPORTED, POLL, DISPATCH },
		      false);
}

TEST(and_if_all_are_hogged)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_HOG, NW_REPORTED, SLOWPATH, XMIT }, true);
}

TEST(and_if_all_are_excused_for_too_long)
{
	expect_linear(_metadata, (struct bug) { NW_KIND_STALL, NW_REPORTED, SLOWPATH, XMIT }, true);
}

/* No CPU has had a heartbeat or an NMI for a threshold, and CPU 0 has found that out. */
static void stop_all(void)
{
	clock_ns += THRESH_NS;
	this_cpu = 0;
	nw_cpu_rates[0].source = NW_SOURCE_TIMER;
	nw_takes_nmis(0);
}

TEST(a_cpu_that_comes_back_is_found_at_once)
{
	boot(128);
	stop_all();
	EXPECT_FALSE(nw_other_is_healthy(0, clock_ns));
	EXPECT_FALSE(nw_takes_nmis(0));
	this_cpu = 100;
	take_nmi();
	EXPECT_TRUE(nw_takes_nmis(0));
	beat();
	EXPECT_EQ(nw_healthy_other(0, clock_ns), 100);
	EXPECT_FALSE(nw_other_is_healthy(100, clock_ns));
	nw_set_stuck(true);
	EXPECT_FALSE(nw_other_is_healthy(0, clock_ns));
	nw_set_stuck(false);
	EXPECT_TRUE(nw_other_is_healthy(0, clock_ns));
	nw_set_in_ring(false);
	EXPECT_FALSE(nw_takes_nmis(0));
	nw_set_in_ring(true);
	EXPECT_TRUE(nw_other_is_healthy(0, clock_ns));
}

static void beat_on_cpu_1(void)
{
	this_cpu = 1;
	beat();
}

TEST(even_if_it_comes_back_in_the_middle_of_a_search)
{
	boot(2);
	for (unsigned int blocks = 1;; blocks++) {
		beat_on_cpu_1();
		clock_ns += THRESH_NS;
		interrupt_after(blocks, beat_on_cpu_1);
		nw_healthy_other(0, clock_ns);
		if (!was_interrupted())
			break;
		ASSERT_TRUE(nw_other_is_healthy(0, clock_ns));
	}
}

TEST(every_waiter_learns_that_a_holder_is_preempted_and_that_it_is_back)
{
	boot(4);
	EXPECT_FALSE(nw_holder_facts(clock_ns, STEP_NS).unproven);
	preempted_cpu = 3;
	clock_ns += THRESH_NS;
	for (this_cpu = 0; this_cpu < 3; this_cpu++)
		take_nmi();
	for (this_cpu = 0; this_cpu < 3; this_cpu++)
		EXPECT_TRUE(nw_holder_facts(clock_ns, STEP_NS).preempted);
	take_nmi();
	clock_ns += PERIOD_NS;
	for (this_cpu = 0; this_cpu < 3; this_cpu++)
		EXPECT_FALSE(nw_holder_facts(clock_ns, STEP_NS).unproven);
}

TEST_HARNESS_MAIN
