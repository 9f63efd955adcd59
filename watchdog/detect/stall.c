// SPDX-License-Identifier: GPL-2.0
/*
 * Stalls. An NMI that finds interrupts masked raises an irq_work on its own CPU, the irq probe,
 * which runs the moment that the CPU takes an interrupt. Until then the CPU is in a stall. This
 * needs no fast timer, and times the recovery exactly. Its start is told by the first timer
 * interrupt that it kept out, which on a busy CPU is a tick.
 *
 * All of it runs on that CPU, under its pulse lock: in a pulse, or in the probe.
 */
#include <linux/irq_work.h>

#include "actions.h"
#include "check_rate.h"
#include "compat/next_timer.h"
#include "excuse.h"
#include "grace.h"
#include "haste.h"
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

/* Before pulses turn fast, a longer gap than this is a pause. A clock can fall fivefold. */
#define TIMER_GAP_PERIODS	3
#define CYCLES_GAP_PERIODS	9
#define SLOW_LOOKS		3
/* In haste. */
#define HASTY_CONFIRM_NS	(3 * NSEC_PER_MSEC)
/* For an early report in haste, or once CPUs have begun to pile up on a lock. */
#define EARLIEST_NS		(NW_EARLY_NS / 5)

struct stall {
	struct irq_work probe;
	struct nw_clocks clocks;
	u64 missed_ns;			/* how long a timer had been kept out when it was opened */
	u64 untouched_ns;		/* how much of that came after the last excuse */
	u64 unseen_ns;			/* of its length, what the clocks have not counted */
	unsigned int looks;		/* pulses since then, up to SLOW_LOOKS */
	unsigned int passed_over;	/* pulses that were due a report, but had a poor stack */
	unsigned int to_remask;		/* how many masked pulses until the stall counts again */
	u64 unmasked_ns;		/* how much of it had interrupts on */
	u64 to_outlast_ns;		/* for how much longer the code since then is the lesser */
	bool bystander;			/* the last pulse found code that is not to blame */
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

static u64 missed_ns(const struct nw_check *check)
{
	u64 deadline_ns = min(nw_deadline_ns(check->cpu) ?: U64_MAX, check->now);

	if (!(check->sample->flags & NMIWATCH_SAMPLE_MASKED))
		return 0;
	return min(max(nw_timer_overdue_ns(), check->now - deadline_ns), check->gap_ns);
}

static void track(const struct nw_check *check, struct stall *stall)
{
	stall->clocks = (struct nw_clocks) {};
	stall->unseen_ns = 0;
	stall->looks = 0;
	stall->passed_over = 0;
	stall->to_remask = 0;
	stall->unmasked_ns = 0;
	stall->to_outlast_ns = 0;
	nw_incident_track(check->stall, check->pulse);
}

static void begin(const struct nw_check *check, const struct nw_incident *incident)
{
	struct stall *stall = this_cpu_ptr(stalls);
	u64 lead_ns = check->gap_ns;

	stall->missed_ns = missed_ns(check);
	stall->untouched_ns = min(stall->missed_ns, nw_since_excuse_ns(check->now));
	/* It began after the last check. But a counter stops in idle, which makes that long ago. */
	if (check->sample->flags & NMIWATCH_SAMPLE_CYCLES && check->switched)
		lead_ns = min(lead_ns, stall->missed_ns + 2 * check->limits.period_ns);
	nw_incident_open(incident, check->now, lead_ns);
	irq_work_queue(&stall->probe);
	/* The next pulse may be long in coming. */
	if (stall->missed_ns >= check->limits.period_ns / 2) {
		track(check, stall);
		nw_incident_sample(incident, check->pulse, true);
		nw_incident_suspect(incident);
	}
}

static u64 longest_gap_ns(unsigned int cpu, const struct nw_limits *limits)
{
	return limits->period_ns *
	       (nw_source(cpu) == NW_SOURCE_CYCLES ? CYCLES_GAP_PERIODS : TIMER_GAP_PERIODS);
}

/* Returns the time that was witnessed. */
static u64 advance(struct stall *stall, const struct nw_incident *incident,
		   const struct nw_limits *limits, u64 now, bool excused)
{
	u64 period_ns = limits->period_ns, length_ns = incident->length.ns, dt_ns;

	if (stall->looks < SLOW_LOOKS) {
		stall->looks++;
		period_ns = max(period_ns,
				longest_gap_ns(incident->cpu, limits) / NW_MAX_GAP_PERIODS);
	}
	dt_ns = nw_incident_advance(incident, period_ns, now, excused);
	stall->unseen_ns = excused ? 0 : stall->unseen_ns + incident->length.ns - length_ns - dt_ns;
	return dt_ns;
}

/*
 * A timer can also be late on a healthy CPU. So it only dates a stall that has since been seen to
 * last. Returns how much of that time counts as witnessed.
 */
static u64 backdate(struct stall *stall, const struct nw_incident *incident,
		    const struct nw_limits *limits)
{
	u64 ns = min(stall->missed_ns, longest_gap_ns(incident->cpu, limits));
	u64 unseen_ns = nw_has_backstop(incident->cpu) ? 0 : stall->missed_ns - ns;

	if (stall->unmasked_ns)
		return 0;
	nw_incident_backdate(incident, ns + unseen_ns);
	if (incident->excused)
		return 0;
	ns = min(ns, stall->untouched_ns);
	stall->unseen_ns += min(unseen_ns, stall->untouched_ns - ns);
	return ns;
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

/*
 * What is masked after a time with interrupts on is other code. It takes over the profile once it
 * has lasted longer than all before it. Returns whether the profile is for the code that runs now.
 */
static bool follow_masking(const struct nw_check *check, struct stall *stall, bool irqs_on,
			   u64 dt_ns)
{
	const struct nw_incident *incident = check->stall;

	/* A switch turns them on. Idle looks masked, but is no sign that they are off again. */
	irqs_on |= check->switched ||
		   (stall->unmasked_ns && check->sample->context == NMIWATCH_CONTEXT_IDLE);
	stall->to_remask = irqs_on ? REMASK_PULSES : stall->to_remask - !!stall->to_remask;
	if (stall->to_remask) {
		stall->unmasked_ns += dt_ns;
		stall->to_outlast_ns = incident->length.ns - stall->unmasked_ns;
	} else if (stall->to_outlast_ns) {
		stall->to_outlast_ns -= min(stall->to_outlast_ns, dt_ns);
		if (!stall->to_outlast_ns && !nw_has_reached(incident, NW_LOCKUP)) {
			nw_incident_clear_profile(incident);
			nw_incident_set_task(incident, check->sample->tid, check->sample->comm);
		}
	}
	return !stall->to_remask && !stall->to_outlast_ns;
}

static noinline void follow(const struct nw_check *check, const struct nw_incident *incident)
{
	enum nw_state state = nw_state_in(incident->passed);
	const struct nw_limits *limits = &check->limits;
	struct stall *stall = this_cpu_ptr(stalls);
	struct nw_facts facts = find_facts(check, state >= NW_CONFIRMED);
	u64 confirm_ns = limits->period_ns / 2, dt_ns;
	bool confirms;

	if (state == NW_OPEN)
		track(check, stall);
	dt_ns = advance(stall, incident, limits, check->now, check->excused);
	stall->bystander = !follow_masking(check, stall, facts.irqs_on, dt_ns) &&
			   !nw_is_overdue(check->cpu, check->now);

	if (outlives_excuse(incident, limits->thresh_ns, dt_ns))
		nw_incident_clear_profile(incident);
	nw_incident_sample(incident, check->pulse,
			   !stall->bystander || !nw_profile(check->cpu, NW_KIND_STALL)->nr_stacks);

	/* A session's pulses come so fast that two in one masked section mean nothing. */
	if (nw_haste())
		confirm_ns = min_t(u64, confirm_ns, HASTY_CONFIRM_NS);
	confirms = state < NW_CONFIRMED && incident->length.ns >= confirm_ns;
	if (confirms)
		dt_ns += backdate(stall, incident, limits);
	/*
	 * Somebody outside has found the machine stuck as well, so that was no pause. But the CPU
	 * that they have interrupted cannot answer its probe. Its pulses have no weight.
	 */
	if (nw_haste() && check->pulse->weight_ns)
		dt_ns += xchg(&stall->unseen_ns, 0);
	nw_clocks_run(&stall->clocks, limits, state, facts, dt_ns);
	if (confirms) {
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

/* Whether this may be the last chance to report it. */
static bool is_due_early(const struct nw_check *check)
{
	u64 length_ns = check->stall->length.ns;

	if (check->stall->excused || length_ns < EARLIEST_NS)
		return false;
	if (nw_haste())
		return true;
	return (check->waiting_ns || length_ns >= NW_EARLY_NS) &&
	       length_ns < check->limits.thresh_ns / 2 && !nw_has_backstop(check->cpu) &&
	       !nw_system_in_transition();
}

enum nw_verdict nw_stall_judge(const struct nw_check *check)
{
	const struct nw_incident *incident = check->stall;
	const struct nw_limits *limits = &check->limits;
	struct stall *stall = this_cpu_ptr(stalls);
	enum nw_verdict verdict;

	if (nw_system_in_panic() || nw_haste() == NW_HASTE_LOOK)
		return NW_VERDICT_NONE;
	verdict = nw_verdict(&stall->clocks, limits, incident->length.ns,
			     nw_unexcused_ns(incident));
	verdict = nw_actions_ask(incident, limits, verdict);
	if (verdict < NW_VERDICT_OVERLONG) {
		if (!nw_has_reached(incident, NW_REPORTED) && is_due_early(check))
			nw_incident_report(incident, check->pulse, limits->thresh_ns);
		/* It is printed as an overlong one is. */
		return nw_state_in(incident->passed) == NW_REPORTED ? NW_VERDICT_OVERLONG :
								      NW_VERDICT_NONE;
	}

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

static noinline void end(struct stall *stall, const struct nw_incident *incident)
{
	const struct nw_incident *storm = nw_incident(incident->cpu, NW_KIND_STORM);
	struct nw_limits limits = nw_limits(incident->cpu);
	bool test = nw_is_test_stall(incident->cpu);

	nw_set_stuck(false);
	advance(stall, incident, &limits, nw_now(), false);
	if (!nw_has_reached(incident, NW_CONFIRMED) && incident->length.ns >= limits.period_ns / 2)
		backdate(stall, incident, &limits);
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

bool nw_stall_found_bystander(void)
{
	return this_cpu_ptr(stalls)->bystander;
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
