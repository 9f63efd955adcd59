// SPDX-License-Identifier: GPL-2.0
/* A buddy's view of a CPU that has missed its heartbeat and gives no pulse either. */
#include <linux/sched/signal.h>
#include <asm/irq_regs.h>

#include "watchdog/incident/incident_log.h"
#include "watchdog/watchdog.h"

#include <trace/nmiwatch_watchdog.h>

/* How often a buddy looks at an overdue ward, which also bounds a report's delay. */
#define LOOKS_PER_PERIOD	4

#define PIN_AFTER_NS		NSEC_PER_SEC

static bool runs_on(const struct task_struct *task, unsigned int cpu)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu) && task_cpu(task) == cpu;
#else
	return task == current;
#endif
}

/* Only with a counter does silence rule out that it has long gone on, and spins elsewhere. */
static void find_wait(struct nw_silence *silence, const struct task_struct *task)
{
	unsigned int cpu = silence->incident.cpu;
	struct nw_stack wait = { .context = NMIWATCH_CONTEXT_TASK };

	if (nw_source(cpu) == NW_SOURCE_CYCLES)
		wait.nr_frames = nw_find_waiter(task, cpu, wait.frames, NW_STACK_DEPTH);
	silence->wait = wait;
}

/* No CPU's current task is exported. The search is slow, and only made for a report. */
static void find_task(struct nw_silence *silence)
{
	struct nw_incident *incident = &silence->incident;
	struct task_struct *process, *thread;

	silence->searched = true;
	incident->tid = 0;
	snprintf(incident->comm, sizeof(incident->comm), "swapper/%u", incident->cpu);
	rcu_read_lock();
	for_each_process_thread(process, thread) {
		if (runs_on(thread, incident->cpu)) {
			incident->tid = thread->pid;
			memcpy(incident->comm, thread->comm, NW_COMM_LEN - 1);
			find_wait(silence, thread);
			goto out;
		}
	}
	find_wait(silence, NULL);
out:
	rcu_read_unlock();
}

static void announce_report(struct nw_watch *watch, const struct nw_limits *limits,
			    enum nw_verdict verdict)
{
	struct nw_incident *incident = &watch->silence.incident;
	bool lockup = verdict >= NW_VERDICT_LOCKUP;
	struct nw_notice *notice = lockup ? watch->hard : watch->soft;
	struct nw_finding *finding = &notice->finding;

	if (!nw_claim(notice, watch->cpu, lockup ? limits->thresh_ns : nw_overlong_ns(limits)))
		return;
	nw_trial_tell(&watch->silence.trial, verdict);
	notice->remind_ns = nw_next_reminder_ns(incident->witness.seen_ns);
	find_task(&watch->silence);
	if (lockup) {
		incident->kind = NW_KIND_LOCKUP;
		WRITE_ONCE(watch->lockups, watch->lockups + 1);
		trace_lockup(incident, NULL);
	}
	finding->c.incident = *incident;
	finding->c.prelude.count = 0;
	nw_tally_clear(&finding->c.tally);
	finding->live = false;
	if (!nw_history(watch->cpu, 0, &finding->sample))
		finding->sample.time_ns = 0;
	if (verdict != NW_VERDICT_PANIC)
		nw_post_report(notice);
}

static void announce_silence(struct nw_watch *watch)
{
	struct nw_silence *silence = &watch->silence;
	struct nw_trial *trial = &silence->trial;

	if (test_bit(NW_CLAIMED, &watch->hard->bits))
		return;
	nw_trial_tell(trial, NW_VERDICT_SILENT);
	find_task(silence);
	nw_post_silent(watch->hard, &silence->incident.witness,
		       trial->present_ns < trial->unexcused_ns / 2);
}

bool nw_is_silent(const struct nw_watch *watch)
{
	return READ_ONCE(watch->silence.deadline_ns) &&
	       READ_ONCE(watch->silence.trial.total_ns) >= nw_limits(watch->cpu).thresh_ns / 2;
}

static void judge(struct nw_watch *watch, const struct nw_limits *limits)
{
	struct nw_silence *silence = &watch->silence;
	struct nw_witness *length = &silence->incident.witness;
	enum nw_verdict verdict = nw_trial_verdict(&silence->trial, limits);

	if (verdict || silence->trial.total_ns >= PIN_AFTER_NS)
		nw_pin(&silence->pinned);
	/* From here on it is in the reports on other CPUs. */
	if (!silence->searched && nw_is_silent(watch) && nw_source(watch->cpu) == NW_SOURCE_CYCLES)
		find_task(silence);

	if (nw_has_lockup(&silence->trial))
		nw_post_progress(watch->hard, length);
	else if (nw_trial_is_news(&silence->trial, verdict) && verdict == NW_VERDICT_SILENT)
		announce_silence(watch);
	else if (nw_trial_is_news(&silence->trial, verdict))
		announce_report(watch, limits, verdict);
	if (verdict == NW_VERDICT_PANIC)
		nw_panic(watch, get_irq_regs(), length->seen_ns);
}

static void conclude(struct nw_watch *watch)
{
	struct nw_silence *silence = &watch->silence;
	struct nw_incident *incident = &silence->incident;
	struct nw_limits limits = nw_limits(watch->cpu);
	unsigned int told = nw_trial_close(&silence->trial);
	bool overlong = nw_was_told(told, NW_VERDICT_OVERLONG);

	nw_witness_look(&incident->witness, &limits, nw_now());
	if (overlong)
		nw_post_end(watch->soft, &incident->witness, true);
	if (nw_was_told(told, NW_VERDICT_LOCKUP)) {
		trace_recover(incident, NULL);
		nw_post_end(watch->hard, &incident->witness, true);
	} else if (told || silence->spared) {
		u64 id = overlong ? 0 : nw_archive(incident, NULL, 0, true);

		trace_stall(incident, NULL);
		if (nw_was_told(told, NW_VERDICT_SILENT))
			nw_post_end(watch->hard, &incident->witness, false);
		else
			nw_post_stall(watch, id);
	}
	nw_unpin(&silence->pinned);
}

static void end_if_over(struct nw_watch *watch)
{
	struct nw_silence *silence = &watch->silence;

	if (!silence->deadline_ns || silence->deadline_ns == nw_deadline_ns(watch->cpu))
		return;
	conclude(watch);
	WRITE_ONCE(silence->answers, 0);
	WRITE_ONCE(silence->deadline_ns, 0);
}

static void forget_wait(struct nw_silence *silence)
{
	silence->searched = false;
	WRITE_ONCE(silence->wait.nr_frames, 0);
}

static void begin(struct nw_watch *watch, u64 deadline_ns, u64 heard_ns, u64 now)
{
	struct nw_silence *silence = &watch->silence;

	silence->incident = (struct nw_incident) {
		.kind = NW_KIND_SILENCE,
		.cpu = watch->cpu,
		.tid = READ_ONCE(watch->hog.tid),
		.start_ns = now,
		.real_ns = ktime_get_real_fast_ns(),
		.lead_ns = now - min(heard_ns ?: deadline_ns, deadline_ns),
	};
	nw_witness_start(&silence->incident.witness, now);
	forget_wait(silence);
	silence->spared = false;
	nw_was_excused(watch->cpu, &silence->touches);
	WRITE_ONCE(silence->deadline_ns, deadline_ns);
}

/* A pulse that finds a stall hands the matter to stall.c. Enough others show a dead timer. */
static void note_answer(struct nw_watch *watch, u64 heard_ns, u64 now)
{
	struct nw_silence *silence = &watch->silence;
	unsigned int answers = READ_ONCE(watch->stall.known) ? 0 : silence->answers + 1;

	silence->heard_ns = heard_ns;
	nw_trial_restart(&silence->trial);
	forget_wait(silence);
	if (!answers)
		silence->spared = false;
	if (answers >= NW_DEAD_TIMER_ANSWERS) {
		conclude(watch);
		begin(watch, silence->deadline_ns, heard_ns, now);
	}
	WRITE_ONCE(silence->answers, min(answers, NW_DEAD_TIMER_ANSWERS));
}

static enum nw_evidence evidence(struct nw_watch *watch)
{
	if (nw_was_excused(watch->cpu, &watch->silence.touches))
		return NW_EVIDENCE_EXCUSED;
	return vcpu_is_preempted(watch->cpu) ? NW_EVIDENCE_ABSENT : NW_EVIDENCE_DOUBTFUL;
}

/* End the silence if the CPU has been heard from. Called by it, and by its buddy. */
void nw_silence_settle(struct nw_watch *watch)
{
	u64 missed_ns;

	/*
	 * Pairs with itself. Either a CPU that has moved its deadline finds the
	 * silence and the bit free, or the buddy that has freed it sees the move.
	 */
	smp_mb();
	missed_ns = READ_ONCE(watch->silence.deadline_ns);
	if (!missed_ns || missed_ns == nw_deadline_ns(watch->cpu) ||
	    test_and_set_bit_lock(0, &watch->silence.busy))
		return;
	end_if_over(watch);
	clear_bit_unlock(0, &watch->silence.busy);
}

/* Returns how soon to look again. */
u64 nw_silence_look(struct nw_watch *watch, u64 now)
{
	struct nw_silence *silence = &watch->silence;
	struct nw_limits limits = nw_limits(watch->cpu);
	u64 deadline_ns = nw_deadline_ns(watch->cpu);
	u64 heard_ns = nw_last_pulse_ns(watch->cpu), step_ns;

	if (!limits.thresh_ns || !deadline_ns || deadline_ns > now)
		return 0;
	/* While the ring changes, two CPUs can take the same one for their ward. */
	if (test_and_set_bit_lock(0, &watch->silence.busy))
		return limits.period_ns / LOOKS_PER_PERIOD;

	end_if_over(watch);
	if (!silence->deadline_ns)
		begin(watch, deadline_ns, heard_ns, now);
	if (READ_ONCE(watch->selftest.spinning))
		WRITE_ONCE(watch->selftest.missed, true);
	step_ns = nw_witness_look(&silence->incident.witness, &limits, now);
	nw_trial_hear(&silence->trial, &limits, step_ns, evidence(watch));
	silence->incident.excused |= silence->trial.excused;
	silence->spared |= silence->incident.excused && silence->trial.total_ns >= limits.thresh_ns;
	if (heard_ns != silence->heard_ns)
		note_answer(watch, heard_ns, now);
	judge(watch, &limits);

	clear_bit_unlock(0, &watch->silence.busy);
	nw_silence_settle(watch);
	return limits.period_ns / LOOKS_PER_PERIOD;
}
