// SPDX-License-Identifier: GPL-2.0
/*
 * Stalls. An NMI that finds interrupts masked raises an irq_work on its own CPU, the irq probe,
 * which runs the moment that the CPU takes an interrupt. Until then the CPU is in a stall. This
 * needs no fast timer, and times the recovery exactly.
 *
 * All of it runs on that CPU, under its pulse lock: in a pulse, or in the probe.
 */
#include <linux/irq_work.h>

#include "actions.h"
#include "check_rate.h"
#include "grace.h"
#include "health.h"
#include "holders.h"
#include "knobs.h"
#include "memory.h"
#include "pulse_lock.h"
#include "stall.h"
#include "system.h"
#include "test_stall.h"

/* Even a kernel thread's stack has more. */
#define SHORT_STACK	2
#define MAX_PASSED_OVER	8

/* Ordinary work is often masked too, but not for so many pulses in a row. */
#define REMASK_PULSES	32

struct stall {
	struct irq_work probe;
	struct nw_clocks clocks;
	unsigned int passed_over;	/* pulses that were due a report, but had a poor stack */
	unsigned int to_remask;		/* how many masked pulses until the stall counts again */
	u64 unmasked_ns;		/* how much of it had interrupts on */
};

static struct stall __percpu *stalls __read_mostly;
static void (*on_end)(void);

static bool deserves_probe(const struct nw_check *check, const struct nw_incident *last)
{
	const struct nw_sample *sample = check->sample;

	/* The sleep that follows would lose its interrupt. */
	if (!check->limits.thresh_ns || system_state == SYSTEM_SUSPEND)
		return false;
	/* Also with interrupts on: the interrupt controller may be holding them back. */
	if (nw_is_overdue(check->cpu, check->now))
		return true;
	if (!(sample->flags & NMIWATCH_SAMPLE_MASKED) || sample->context == NMIWATCH_CONTEXT_GUEST)
		return false;
	/*
	 * Idle and a guest are entered masked, yet let the heartbeat through unless stuck.
	 * Under cycles that beats too seldom for the callbacks that the idle task runs.
	 */
	return sample->context != NMIWATCH_CONTEXT_IDLE ||
	       (sample->flags & NMIWATCH_SAMPLE_CYCLES &&
		check->now >= last->start_ns + check->limits.period_ns / 2);
}

static void begin(const struct nw_check *check, const struct nw_incident *incident)
{
	u64 lead_ns = check->gap_ns;

	/* It began after the last check. But a counter stops in idle, which makes that long ago. */
	if (check->sample->flags & NMIWATCH_SAMPLE_CYCLES && check->switched)
		lead_ns = min(lead_ns, 2 * check->limits.period_ns);
	nw_incident_open(incident, check->now, lead_ns);
	irq_work_queue(&this_cpu_ptr(stalls)->probe);
}

static struct nw_facts find_facts(const struct nw_check *check, bool confirmed)
{
	struct nw_facts facts = {
		.touched = check->excused,
		/* The probe's interrupt is lost, or the counter's own NMIs leave no room for it. */
		.irqs_on = check->sample->flags & NMIWATCH_SAMPLE_CYCLES &&
			   !(check->sample->flags & NMIWATCH_SAMPLE_MASKED),
		.unproven = nw_grace_applies() || nw_is_starved(check->cpu),
	};

	if (facts.touched || facts.irqs_on || facts.unproven || !confirmed || !check->waiting_ns)
		return facts;
	return nw_holder_facts(check->now, check->limits.period_ns / 2);
}

/* True once, half a threshold after an excuse: the code that it covered is then not to blame. */
static bool outlives_excuse(const struct nw_incident *incident, u64 thresh_ns, u64 dt_ns)
{
	return incident->excused && nw_unexcused_ns(incident) >= thresh_ns / 2 &&
	       nw_unexcused_ns(incident) - dt_ns < thresh_ns / 2 &&
	       !nw_has_reached(incident, NW_LOCKUP);
}

static noinline void follow(const struct nw_check *check, const struct nw_incident *incident)
{
	enum nw_state state = nw_state_in(incident->passed);
	const struct nw_limits *limits = &check->limits;
	struct stall *stall = this_cpu_ptr(stalls);
	struct nw_facts facts = find_facts(check, state >= NW_CONFIRMED);
	u64 dt_ns = nw_incident_advance(incident, limits->period_ns, check->now, check->excused);

	if (state == NW_OPEN) {
		stall->clocks = (struct nw_clocks) {};
		stall->passed_over = 0;
		stall->to_remask = 0;
		stall->unmasked_ns = 0;
		nw_incident_track(incident, check->pulse);
	}
	nw_clocks_run(&stall->clocks, limits, state, facts, dt_ns);

	stall->to_remask = facts.irqs_on ? REMASK_PULSES : stall->to_remask - !!stall->to_remask;
	if (stall->to_remask)
		stall->unmasked_ns += dt_ns;
	if (outlives_excuse(incident, limits->thresh_ns, dt_ns))
		nw_incident_clear_profile(incident);
	nw_incident_sample(incident, check->pulse,
			   !nw_profile(check->cpu, NW_KIND_STALL)->nr_stacks || !stall->to_remask ||
			   nw_is_overdue(check->cpu, check->now));

	/* A session's pulses come so fast that two in one masked section mean nothing. */
	if (state < NW_CONFIRMED && incident->length.ns >= limits->period_ns / 2) {
		nw_incident_confirm(incident);
		nw_set_stuck(true);
	}
}

void nw_stall_check(const struct nw_check *check)
{
	const struct nw_incident *incident = check->stall;

	if (nw_has_reached(incident, NW_OPEN))
		follow(check, incident);
	else if (deserves_probe(check, incident))
		begin(check, incident);
}

/* Some code, such as a retpoline, cannot be unwound. The next pulse is likely to do better. */
static bool pass_over(const struct nw_check *check, struct stall *stall)
{
	const struct nw_profile *profile = nw_profile(check->cpu, NW_KIND_STALL);

	if (check->sample->nr_frames > SHORT_STACK || stall->passed_over >= MAX_PASSED_OVER)
		return false;
	for (unsigned int i = 0; i < profile->nr_stacks; i++) {
		if (profile->stacks[i].stack.nr_frames > SHORT_STACK) {
			stall->passed_over++;
			return true;
		}
	}
	return false;
}

enum nw_verdict nw_stall_judge(const struct nw_check *check)
{
	const struct nw_incident *incident = check->stall;
	const struct nw_limits *limits = &check->limits;
	struct stall *stall = this_cpu_ptr(stalls);
	enum nw_verdict verdict;

	if (nw_system_in_panic())
		return NW_VERDICT_NONE;
	verdict = nw_verdict(&stall->clocks, limits, incident->length.ns,
			     nw_unexcused_ns(incident));
	verdict = nw_actions_ask(incident, limits, verdict);
	if (verdict < NW_VERDICT_OVERLONG)
		return NW_VERDICT_NONE;

	if (nw_has_reached(incident, NW_LOCKUP))
		nw_incident_remind(incident);
	else if (!nw_is_news(verdict, nw_state_in(incident->passed)))
		return verdict;
	else if (pass_over(check, stall))
		return NW_VERDICT_NONE;
	else if (verdict == NW_VERDICT_OVERLONG)
		nw_incident_report(incident, check->pulse, nw_overlong_ns(limits));
	else
		nw_incident_lockup(incident, check->pulse, limits->thresh_ns,
				   verdict == NW_VERDICT_PANIC);
	return verdict;
}

static bool deserves_log(const struct nw_incident *incident, const struct nw_limits *limits)
{
	u64 least_ns = nw_stall_thresh_ns();

	if (incident->excused)
		least_ns = min_not_zero(least_ns, limits->thresh_ns);
	return limits->thresh_ns && least_ns && incident->length.ns >= least_ns;
}

static noinline void end(const struct stall *stall, const struct nw_incident *incident)
{
	const struct nw_incident *storm = nw_incident(incident->cpu, NW_KIND_STORM);
	struct nw_limits limits = nw_limits(incident->cpu);
	bool test = nw_is_test_stall(incident->cpu);

	nw_set_stuck(false);
	nw_incident_advance(incident, limits.period_ns, nw_now(), false);
	/* Time with interrupts on counts only if it also kept the heartbeat out for a threshold. */
	if (!nw_has_reached(incident, NW_REPORTED) && incident->length.ns < limits.thresh_ns)
		nw_incident_shorten(incident, stall->unmasked_ns);
	/* One long handler is a stall, and no storm as well. */
	if (!nw_has_reached(storm, NW_REPORTED) && incident->length.ns >= nw_stall_thresh_ns() / 2)
		nw_incident_close(storm, false);
	if (test)
		nw_test_stall_seen(incident->length.ns, nw_profile(incident->cpu, NW_KIND_STALL));
	nw_incident_close(incident, !test && deserves_log(incident, &limits));
	nw_update_fast_rate();
}

static void answer_probe(struct irq_work *work)
{
	const struct nw_incident *incident = nw_incident(smp_processor_id(), NW_KIND_STALL);
	bool tracked;

	nw_pulse_lock();
	tracked = nw_has_reached(incident, NW_TRACKED);
	if (tracked)
		end(container_of(work, struct stall, probe), incident);
	else
		nw_incident_close(incident, false);
	nw_pulse_unlock();
	if (tracked)
		on_end();
}

bool nw_stall_is_probing(void)
{
	return irq_work_is_busy(&this_cpu_ptr(stalls)->probe);
}

int nw_stall_setup(void (*ended)(void))
{
	unsigned int cpu;

	on_end = ended;
	stalls = nw_alloc_percpu(struct stall);
	if (!stalls)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu_ptr(stalls, cpu)->probe = IRQ_WORK_INIT_HARD(answer_probe);
	return 0;
}
