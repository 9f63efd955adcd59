// SPDX-License-Identifier: GPL-2.0
/*
 * The challenge. A pulse that finds interrupts masked raises an irq_work on its
 * own CPU, which runs the moment that CPU takes an interrupt. Until then the CPU
 * is in a stall. This needs no fast timer, and times the recovery exactly.
 */
#include "watchdog/incident/incident_log.h"
#include "watchdog/watchdog.h"

#include <trace/nmiwatch_watchdog.h>

/* Even a kernel thread's stack has more. */
#define STUMP_FRAMES	2
#define MAX_PASSED_OVER	8

/* Ordinary work is often masked too, but not for so many pulses in a row. */
#define RELAPSE_PULSES	32

static bool deserves_challenge(const struct nw_stall *stall, const struct nw_limits *limits,
			       const struct nw_sample *sample)
{
	/* The sleep that follows would lose its interrupt. */
	if (system_state == SYSTEM_SUSPEND)
		return false;
	/* Also with interrupts on: the interrupt controller may be holding them back. */
	if (nw_is_overdue(smp_processor_id(), sample->time_ns))
		return true;
	if (!(sample->flags & NMIWATCH_SAMPLE_MASKED) || sample->context == NMIWATCH_CONTEXT_GUEST)
		return false;
	/*
	 * Idle and a guest are entered masked, yet let the heartbeat through unless stuck.
	 * Under cycles that beats too seldom for the callbacks that the idle task runs.
	 */
	return sample->context != NMIWATCH_CONTEXT_IDLE ||
	       (sample->flags & NMIWATCH_SAMPLE_CYCLES &&
		sample->time_ns >= stall->c.incident.start_ns + limits->period_ns / 2);
}

static void pass_to_selftest(struct nw_selftest *selftest, const struct nw_case *c)
{
	if (!c->tally.nr_stacks || c->incident.witness.seen_ns < selftest->seen_ns)
		return;
	selftest->seen_ns = c->incident.witness.seen_ns;
	selftest->samples = c->tally.samples;
	selftest->stack = c->tally.stacks[0].stack;
}

static bool deserves_log(const struct nw_incident *incident, const struct nw_limits *limits)
{
	u64 least_ns = nw_stall_thresh_ns();

	if (incident->excused)
		least_ns = min_not_zero(least_ns, limits->thresh_ns);
	return limits->thresh_ns && least_ns && incident->witness.seen_ns >= least_ns;
}

static void conclude(struct nw_watch *watch)
{
	unsigned int told = nw_trial_close(&watch->stall.trial);
	struct nw_limits limits = nw_limits(watch->cpu);
	bool overlong = nw_was_told(told, NW_VERDICT_OVERLONG);
	struct nw_case *c = &watch->stall.c;
	u64 length_ns;

	nw_witness_look(&c->incident.witness, &limits, nw_now());
	/* For as long as that, the heartbeat did not get through either. */
	if (!told && c->incident.witness.seen_ns < limits.thresh_ns)
		c->incident.witness.seen_ns -= watch->stall.unmasked_ns;
	length_ns = c->incident.witness.seen_ns;
	/* One long handler is a stall, and no storm as well. */
	if (!watch->storm.reported && length_ns >= nw_stall_thresh_ns() / 2)
		nw_storm_end(watch);
	if (overlong)
		nw_post_end(watch->soft, &c->incident.witness, true);

	if (nw_was_told(told, NW_VERDICT_LOCKUP)) {
		nw_count_stall(watch, length_ns);
		trace_recover(&c->incident, &c->tally);
		nw_post_end(watch->hard, &c->incident.witness, true);
	} else if (watch->selftest.spinning) {
		pass_to_selftest(&watch->selftest, c);
	} else if (deserves_log(&c->incident, &limits)) {
		WRITE_ONCE(watch->stalls, watch->stalls + 1);
		nw_count_stall(watch, length_ns);
		trace_stall(&c->incident, &c->tally);
		if (!overlong)
			nw_post_stall(watch, nw_archive(&c->incident, &c->tally, 0, true));
	}
}

static void answer(struct irq_work *work)
{
	struct nw_watch *watch = container_of(work, struct nw_watch, stall.challenge);
	struct nw_stall *stall = &watch->stall;
	bool filed;

	nw_pulse_lock();
	filed = stall->filed;
	stall->open = false;
	if (filed) {
		WRITE_ONCE(stall->known, false);
		nw_set_stuck(false);
		conclude(watch);
		stall->filed = false;
		nw_set_pace(watch);
		nw_unpin(&stall->pinned);
	}
	nw_pulse_unlock();
	if (filed) {
		nw_catch_up();
		nw_summon_printer();
	}
}

void nw_stall_init(struct nw_watch *watch)
{
	watch->stall.challenge = IRQ_WORK_INIT_HARD(answer);
}

/* The stall began after the pulse before this one. */
static u64 lead_ns(const struct nw_watch *watch, const struct nw_limits *limits,
		   const struct nw_sample *sample)
{
	/* But a counter stops in idle, which can make that long ago. */
	if (sample->flags & NMIWATCH_SAMPLE_CYCLES && watch->hog.switched)
		return min(watch->hog.gap_ns, 2 * limits->period_ns);
	return watch->hog.gap_ns;
}

/* Whether all the CPUs that may hold a lock are known to be running. */
static enum nw_evidence survey_holders(u64 now)
{
	enum nw_evidence found = NW_EVIDENCE_PROVEN;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		const struct nw_watch *other = nw_watch(cpu);
		bool deaf = nw_is_deaf(cpu, now);

		if (deaf && vcpu_is_preempted(cpu))
			return NW_EVIDENCE_ABSENT;
		if (deaf || (READ_ONCE(other->starved) && READ_ONCE(other->stall.open)))
			found = NW_EVIDENCE_DOUBTFUL;
	}
	return found;
}

/* A vCPU that its host stops while it holds a lock stalls every waiter. */
static enum nw_evidence evidence_of_wait(struct nw_watch *watch, const struct nw_limits *limits,
					 u64 now)
{
	struct nw_stall *stall = &watch->stall;

	if (!stall->known || !watch->pose.waiting_ns)
		return NW_EVIDENCE_PROVEN;
	if (now >= stall->surveyed_ns + limits->period_ns / 2) {
		stall->surveyed_ns = now;
		stall->holders = survey_holders(now);
	}
	return stall->holders;
}

/* Then the challenge's interrupt is lost, or the counter's own NMIs leave no room for it. */
static bool counter_finds_interrupts_on(const struct nw_sample *sample)
{
	return sample->flags & NMIWATCH_SAMPLE_CYCLES && !(sample->flags & NMIWATCH_SAMPLE_MASKED);
}

static enum nw_evidence evidence(struct nw_watch *watch, const struct nw_limits *limits,
				 const struct nw_sample *sample)
{
	if (watch->excused)
		return NW_EVIDENCE_EXCUSED;
	if (counter_finds_interrupts_on(sample))
		return NW_EVIDENCE_UNMASKED;
	/* Each can keep interrupts off for seconds and touch nothing, but can also hang. */
	if (nw_system_in_transition() || nw_oops_is_under_way() || watch->starved)
		return NW_EVIDENCE_DOUBTFUL;
	/* Or what we print about a harmless stall could panic the machine. */
	if (READ_ONCE(watch->printer) == current)
		return NW_EVIDENCE_DOUBTFUL;
	return evidence_of_wait(watch, limits, sample->time_ns);
}

/* An excuse has just been over for so long that what it covered should not share the blame. */
static bool outlives_excuse(const struct nw_trial *trial, const struct nw_limits *limits,
			    u64 step_ns)
{
	return trial->excused && trial->unexcused_ns >= limits->thresh_ns / 2 &&
	       trial->unexcused_ns - step_ns < limits->thresh_ns / 2 && !nw_has_lockup(trial);
}

void nw_stall_pulse(struct nw_watch *watch, const struct nw_limits *limits,
		    const struct nw_pulse *pulse)
{
	const struct nw_sample *sample = pulse->sample;
	struct nw_stall *stall = &watch->stall;
	u64 step_ns;

	/* Any other pulse is itself an interrupt that the CPU took. */
	if (!(sample->flags & NMIWATCH_SAMPLE_NMI))
		return;
	if (!stall->open) {
		if (!limits->thresh_ns || !deserves_challenge(stall, limits, sample))
			return;
		stall->open = true;
		stall->passed_over = 0;
		stall->respite = 0;
		stall->unmasked_ns = 0;
		nw_open_incident(&stall->c.incident, NW_KIND_STALL, sample->time_ns,
				 lead_ns(watch, limits, sample));
		irq_work_queue(&stall->challenge);
		return;
	}

	step_ns = nw_witness_look(&stall->c.incident.witness, limits, sample->time_ns);
	if (counter_finds_interrupts_on(sample))
		stall->respite = RELAPSE_PULSES;
	else if (stall->respite)
		stall->respite--;
	if (stall->respite)
		stall->unmasked_ns += step_ns;
	nw_trial_hear(&stall->trial, limits, step_ns, evidence(watch, limits, sample));
	stall->c.incident.excused = stall->trial.excused;
	if (!stall->filed)
		nw_file_case(&stall->c, pulse);
	stall->filed = true;
	nw_update_counts(&stall->c, pulse);
	if (outlives_excuse(&stall->trial, limits, step_ns))
		nw_tally_clear(&stall->c.tally);
	if (!stall->c.tally.nr_stacks || !stall->respite ||
	    nw_is_overdue(watch->cpu, sample->time_ns))
		nw_tally_add(&stall->c.tally, sample);
	/* A session's pulses come so fast that two in one masked section mean nothing. */
	if (!stall->known && stall->c.incident.witness.seen_ns >= limits->period_ns / 2) {
		WRITE_ONCE(stall->known, true);
		nw_set_stuck(true);
		nw_pin(&stall->pinned);
	}
}

static void announce(struct nw_watch *watch, const struct nw_limits *limits,
		     const struct nw_pulse *pulse, enum nw_verdict verdict)
{
	bool lockup = verdict >= NW_VERDICT_LOCKUP;
	struct nw_notice *notice = lockup ? watch->hard : watch->soft;
	struct nw_stall *stall = &watch->stall;

	if (!nw_claim(notice, watch->cpu, lockup ? limits->thresh_ns : nw_overlong_ns(limits)))
		return;
	nw_trial_tell(&stall->trial, verdict);
	stall->told_ns = pulse->sample->time_ns;
	if (lockup) {
		stall->c.incident.kind = NW_KIND_LOCKUP;
		WRITE_ONCE(watch->lockups, watch->lockups + 1);
		trace_lockup(&stall->c.incident, &stall->c.tally);
	}
	nw_record_finding(notice, &stall->c, pulse);
	if (verdict != NW_VERDICT_PANIC)
		nw_post_report(notice);
}

/* Some code, such as a retpoline, cannot be unwound. The next pulse is likely to do better. */
static bool pass_over(struct nw_stall *stall, const struct nw_sample *sample)
{
	const struct nw_tally *tally = &stall->c.tally;

	if (sample->nr_frames > STUMP_FRAMES || stall->passed_over >= MAX_PASSED_OVER)
		return false;
	for (unsigned int i = 0; i < tally->nr_stacks; i++) {
		if (tally->stacks[i].stack.nr_frames > STUMP_FRAMES) {
			stall->passed_over++;
			return true;
		}
	}
	return false;
}

/* The last thing in a pulse, so that a report made here finds everything up to date. */
void nw_stall_judge(struct nw_watch *watch, const struct nw_limits *limits,
		    const struct nw_pulse *pulse)
{
	struct nw_stall *stall = &watch->stall;
	u64 now = pulse->sample->time_ns, stuck_ns = stall->c.incident.witness.seen_ns;
	enum nw_verdict verdict;

	if (!stall->known || !(pulse->sample->flags & NMIWATCH_SAMPLE_NMI))
		return;
	verdict = nw_trial_verdict(&stall->trial, limits);
	if (verdict < NW_VERDICT_OVERLONG || nw_system_in_panic())
		return;
	if (nw_trial_is_news(&stall->trial, verdict) && pass_over(stall, pulse->sample))
		return;

	if (nw_has_lockup(&stall->trial))
		nw_post_progress(watch->hard, &stall->c.incident.witness);
	else if (nw_trial_is_news(&stall->trial, verdict))
		announce(watch, limits, pulse, verdict);

	if (verdict == NW_VERDICT_PANIC && test_bit(NW_CLAIMED, &watch->hard->bits))
		nw_panic(watch, pulse->regs, stuck_ns);
	else if (nw_has_lockup(&stall->trial))
		nw_print_unaided(watch->hard, true, now - stall->told_ns, now);
	else if (verdict != NW_VERDICT_OVERLONG)
		nw_print_unaided(watch->hard, false, stuck_ns - limits->thresh_ns, now);
	else if (stall->trial.told)
		nw_print_unaided(watch->soft, true, now - stall->told_ns, now);
}
