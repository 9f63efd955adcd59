// SPDX-License-Identifier: GPL-2.0
/*
 * Properties of detection under random schedules of pulses, pauses, touches, threshold changes
 * and moments with interrupts on. A simulated CPU knows the truth, which the detector sees
 * only through its pulses. NMIWATCH_TEST_SEED picks other schedules.
 */
#include <linux/minmax.h>

#include "watchdog/detect/lockup_clock.h"
#include "kselftest_harness.h"

#define MS	1000000ULL
#define STALLS	3000

/**
 * struct cpu - a simulated one
 * @limits: the knobs
 * @now: its clock, which runs on in a pause
 * @stall: the watchdog's
 * @clocks: likewise
 * @since_ns: when its stall began, or last touched the watchdog
 * @ran_ns: for how long it has run since then
 * @steady_ns: the part of that since the knobs last changed
 * @masked_ns: the part of @ran_ns since it last had interrupts on
 * @pauses: since @since_ns
 * @touched: since the last pulse
 * @unmasked: it has interrupts on, though it takes none
 * @reports: of each verdict, in this stall
 */
struct cpu {
	struct nw_limits limits;
	u64 now;
	struct nw_incident stall;
	struct nw_clocks clocks;
	u64 since_ns;
	u64 ran_ns;
	u64 steady_ns;
	u64 masked_ns;
	unsigned int pauses;
	bool touched;
	bool unmasked;
	unsigned int reports[NW_VERDICT_PANIC + 1];
};

/* What went wrong, and how much there was to go wrong. */
struct totals {
	unsigned int early, late, lockups, overlong, panics, doubled, unended, withdrawn;
};

static bool one_in(unsigned int n)
{
	return n && !(random() % n);
}

static void turn_knobs(struct cpu *cpu)
{
	static const u32 thresh_ms[] = { 20, 20, 50, 100, 1000, 60000, 0 };
	static const u32 stall_ms[] = { 0, 4, 200, 60000 };

	cpu->limits = nw_make_limits(thresh_ms[random() % 7], stall_ms[random() % 4], one_in(2),
				     one_in(2) ? random() % 300 : 0);
	cpu->steady_ns = 0;
}

static void touch(struct cpu *cpu)
{
	cpu->touched = true;
	cpu->since_ns = cpu->now;
	cpu->ran_ns = 0;
	cpu->steady_ns = 0;
	cpu->masked_ns = 0;
	cpu->pauses = 0;
}

static void unmask(struct cpu *cpu)
{
	cpu->unmasked = true;
	cpu->masked_ns = 0;
	cpu->steady_ns = 0;
}

/* A pause may count for three periods of the present limits. */
static bool is_early(const struct cpu *cpu, u64 limit_ns)
{
	u64 length_ns = cpu->now - cpu->since_ns, counts_ns = cpu->masked_ns;

	if (length_ns >= 10000 * MS || cpu->reports[NW_VERDICT_LOCKUP])
		counts_ns = cpu->ran_ns;
	return length_ns < limit_ns ||
	       counts_ns + cpu->pauses * 3 * cpu->limits.period_ns < cpu->limits.thresh_ns;
}

static enum nw_verdict verdict_on(const struct cpu *cpu)
{
	return nw_verdict(&cpu->clocks, &cpu->limits, cpu->stall.length.ns,
			  nw_unexcused_ns(&cpu->stall));
}

/* As in stall.c, where a report has to wait while the last is being printed. */
static void pulse(struct cpu *cpu, struct totals *totals, bool printer_busy)
{
	const struct nw_limits *limits = &cpu->limits;
	bool settled = cpu->reports[NW_VERDICT_LOCKUP] && !cpu->touched &&
		       limits->period_ns == cpu->clocks.period_ns;
	struct nw_facts facts = { .touched = cpu->touched, .irqs_on = cpu->unmasked };
	enum nw_state state = nw_state_in(cpu->stall.passed);
	enum nw_verdict before = verdict_on(cpu), verdict;

	nw_clocks_run(&cpu->clocks, limits, state, facts,
		      nw_length_advance(&cpu->stall.length, limits->period_ns, cpu->now));
	if (cpu->touched)
		cpu->stall.excused_ns = cpu->stall.length.ns;
	cpu->touched = false;
	cpu->unmasked = false;
	verdict = verdict_on(cpu);
	totals->withdrawn += settled && verdict < before;
	if (verdict >= NW_VERDICT_LOCKUP)
		totals->early += !limits->thresh_ns || is_early(cpu, limits->thresh_ns);
	if (verdict == NW_VERDICT_PANIC) {
		totals->panics++;
		totals->early += !limits->panic_ns || is_early(cpu, limits->panic_ns);
	}
	if (verdict >= NW_VERDICT_OVERLONG && !printer_busy && nw_is_news(verdict, state)) {
		cpu->stall.passed = nw_pass(cpu->stall.passed, nw_state_for(verdict));
		cpu->reports[min_t(int, verdict, NW_VERDICT_LOCKUP)]++;
	}
	if (limits->thresh_ns && cpu->steady_ns >= limits->thresh_ns + limits->period_ns &&
	    !printer_busy)
		totals->late += !cpu->reports[NW_VERDICT_LOCKUP];
}

static void stall(struct cpu *cpu, struct totals *totals)
{
	static const unsigned int odds[] = { 0, 0, 3, 30, 300 };
	unsigned int pause_odds = odds[random() % 5], touch_odds = odds[random() % 5];
	unsigned int knob_odds = odds[random() % 5], unmask_odds = odds[random() % 5];

	memset(cpu->reports, 0, sizeof(cpu->reports));
	touch(cpu);
	cpu->touched = false;
	cpu->stall = (struct nw_incident) { .length.last_ns = cpu->now };
	cpu->clocks = (struct nw_clocks) {};
	for (long left = random() % (one_in(4) ? 3000 : 100); left; left--) {
		u64 step_ns = 1 + random() % nw_fast_period_ns(&cpu->limits);

		cpu->now += step_ns;
		cpu->ran_ns += step_ns;
		cpu->masked_ns += step_ns;
		cpu->steady_ns += step_ns;
		if (one_in(pause_odds)) {
			cpu->now += (random() % 5000) * MS;
			cpu->pauses++;
		}
		if (one_in(touch_odds))
			touch(cpu);
		if (one_in(unmask_odds))
			unmask(cpu);
		if (one_in(knob_odds))
			turn_knobs(cpu);
		pulse(cpu, totals, one_in(10));
	}

	for (enum nw_verdict v = NW_VERDICT_OVERLONG; v <= NW_VERDICT_LOCKUP; v++) {
		totals->doubled += cpu->reports[v] > 1;
		totals->unended += nw_has_passed(cpu->stall.passed, nw_state_for(v)) !=
				   !!cpu->reports[v];
	}
	totals->lockups += cpu->reports[NW_VERDICT_LOCKUP];
	totals->overlong += cpu->reports[NW_VERDICT_OVERLONG];
}

static struct totals simulate(void)
{
	struct totals totals = {};
	struct cpu cpu = {};

	srandom(atoi(getenv("NMIWATCH_TEST_SEED") ?: "1"));
	for (int i = 0; i < STALLS; i++) {
		turn_knobs(&cpu);
		stall(&cpu, &totals);
	}
	return totals;
}

TEST(no_report_and_no_panic_comes_before_its_threshold)
{
	struct totals totals = simulate();

	EXPECT_GT(totals.panics, 100);
	EXPECT_EQ(totals.early, 0);
}

TEST(each_lockup_gets_one_report_on_time_and_one_recovery)
{
	struct totals totals = simulate();

	EXPECT_GT(totals.lockups, 100);
	EXPECT_GT(totals.overlong, 10);
	EXPECT_EQ(totals.late, 0);
	EXPECT_EQ(totals.doubled, 0);
	EXPECT_EQ(totals.withdrawn, 0);
	EXPECT_EQ(totals.unended, 0);
}

TEST_HARNESS_MAIN
