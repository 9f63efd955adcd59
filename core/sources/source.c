// SPDX-License-Identifier: GPL-2.0
/*
 * Which source a CPU runs. Each CPU chooses for itself, after a kick.
 *
 * cycles  A pinned cycle counter whose overflow is an NMI.
 * timer   A pinned hrtimer, the heartbeat. It cannot see masked code, so on x86 another CPU,
 *         the buddy, sends an NMI when the heartbeat is overdue, and for every sample of a
 *         session. arm64 has no such NMI for modules.
 *
 * The heartbeat and the buddy also run under cycles, slowly, for what a counter misses: a CPU
 * halted with interrupts off, or a counter that perf has stopped.
 */
#include <linux/module.h>
#include <linux/sched/isolation.h>

#include "arch/nmi.h"
#include "fallback.h"
#include "health.h"
#include "kick.h"
#include "knob.h"
#include "source.h"
#include "timer.h"

enum { CHOOSE_AUTO, CHOOSE_CYCLES, CHOOSE_TIMER };

static const char *const choice_names[] = {
	[CHOOSE_AUTO] = "auto",
	[CHOOSE_CYCLES] = "cycles",
	[CHOOSE_TIMER] = "timer",
};

static unsigned int choice = CHOOSE_AUTO;

static int set_source(const struct nw_knob *knob, const char *text)
{
	int chosen = sysfs_match_string(choice_names, text);

	if (chosen < 0)
		return -EINVAL;
	WRITE_ONCE(choice, chosen);
	return 0;
}

static int get_source(const struct nw_knob *knob, char *buf)
{
	return scnprintf(buf, PAGE_SIZE, "%s\n", choice_names[choice]);
}

NW_KNOB(source, "auto, cycles or timer", "What makes the pulses",
	.set = set_source, .get = get_source);

static bool is_housekeeper(unsigned int cpu)
{
	return housekeeping_test_cpu(cpu, HK_TYPE_TIMER) &&
	       housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN);
}

/* Which of them has a heartbeat just now must not matter, or the choice would be a race. */
static bool may_have_buddy(unsigned int cpu)
{
	unsigned int other;

	for_each_online_cpu(other) {
		if (other != cpu && nw_is_online(other) && is_housekeeper(other))
			return true;
	}
	return false;
}

static bool wants_counter(unsigned int cpu)
{
	unsigned int chosen = READ_ONCE(choice);

	if (chosen != CHOOSE_AUTO)
		return chosen == CHOOSE_CYCLES;
	return !nw_arch_counter_hides_nmis(cpu) || !may_have_buddy(cpu);
}

static u64 beat_period_ns(unsigned int cpu, const struct nw_demand *demand)
{
	/* Its buddy comes half a beat later, and so within two periods. */
	if (nw_source(cpu) == NW_SOURCE_TIMER)
		return min_not_zero(demand->beat_ns, demand->watch_ns + demand->watch_ns / 4);
	if (nw_source(cpu) == NW_SOURCE_CYCLES || is_housekeeper(cpu))
		return min_not_zero(demand->beat_ns, demand->idle_ns);
	return 0;
}

static void switch_to(enum nw_source source, const struct nw_demand *demand)
{
	unsigned int cpu = smp_processor_id(), buddy;
	bool changed = nw_set_rates(source, demand);
	u64 beat_ns = beat_period_ns(cpu, demand);

	lockdep_assert_irqs_disabled();
	if (changed && source == NW_SOURCE_CYCLES)
		nw_cycles_set_period();
	changed |= nw_set_beat(beat_ns);
	if (beat_ns)
		nw_timer_start();
	else
		nw_timer_stop();
	if (!changed)
		return;

	/* This CPU has joined or left the ring, or has new needs: its buddy should look again. */
	nw_set_in_ring(beat_ns);
	buddy = nw_buddy_of(cpu);
	if (buddy != cpu)
		nw_kick(buddy);
}

bool nw_source_apply(struct nw_demand *demand)
{
	bool wanted = demand->watch_ns || demand->sample_ns;
	unsigned int cpu = smp_processor_id();
	enum nw_counter_state counter = nw_want_counter(wanted && wants_counter(cpu));
	enum nw_source source = counter == NW_COUNTER_WORKS ? NW_SOURCE_CYCLES : NW_SOURCE_TIMER;

	/* The timer watches meanwhile, but a profile should have one source. */
	if (counter == NW_COUNTER_CHANGING)
		demand->sample_ns = 0;
	switch_to(wanted ? source : NW_SOURCE_NONE, demand);
	return counter != NW_COUNTER_CHANGING;
}

void nw_source_stop(void)
{
	static const struct nw_demand nothing;

	switch_to(NW_SOURCE_NONE, &nothing);
}

int nw_timer_shortcomings(enum nw_fault fault, bool has_buddy, const char **reasons)
{
	unsigned int chosen = READ_ONCE(choice);
	int count = 0;

	if (!has_buddy)
		reasons[count++] = "no healthy CPU is left as its buddy: a lockup goes unseen.";
	else if (!NW_CAN_SEND_NMI)
		reasons[count++] = "no NMI reaches it, so a lockup is reported with no live stack.";

	/* Where a buddy's NMI does the job, having no PMU is how things should be. */
	if (fault && (count || fault != NW_FAULT_NO_PMU || chosen == CHOOSE_CYCLES))
		reasons[count++] = nw_fault_words[fault].text;
	else if (count && chosen == CHOOSE_TIMER)
		reasons[count++] = "source is timer; set it to auto to try the cycle counter.";
	return count;
}

int nw_sources_setup(void)
{
	nw_add_knob(&source_knob);
	return nw_cycles_setup() ?: nw_timer_setup();
}
