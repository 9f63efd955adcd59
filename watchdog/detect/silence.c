// SPDX-License-Identifier: GPL-2.0
/*
 * Silences: a buddy's view of a CPU that has missed its heartbeat and gives no pulse either.
 * That proves nothing, because a vCPU that its host does not run looks the same. So only the
 * slow clock runs. On arm64 the buddy also reads its stack from memory, for a profile.
 *
 * Whoever gets nw_silence_trylock() runs this, with interrupts off: a buddy, or the CPU itself
 * when it comes back. One that fails to get it leaves the work to the holder.
 */
#include <linux/sched.h>

#include "actions.h"
#include "arch/inspect.h"
#include "compat/task.h"
#include "excuse.h"
#include "health.h"
#include "history.h"
#include "knobs.h"
#include "memory.h"
#include "silence.h"
#include "system.h"
#include "test_stall.h"
#include "watchdog/incident/life_cycle.h"
#include "watchdog/incident/pending.h"

/* How often a buddy looks at an overdue CPU, which also bounds a report's delay. */
#define LOOKS_PER_PERIOD	4

#define CONFIRM_NS		NSEC_PER_SEC

/* So many pulses that find no stall, and no heartbeat: the timer is dead. */
#define DEAD_TIMER_ANSWERS	8U

/* A buddy rests for so many times as long as it took to read a stack, unless it was paused. */
#define REST_PER_READ		16
#define MAX_REST_NS		(100 * NSEC_PER_MSEC)

/* A time without pulses that the CPU has found out about by itself. */
struct absence {
	bool untold;		/* set by the CPU, which then leaves the rest alone */
	u64 missed_ns;
	u64 back_ns;
	u32 tid;
	char comm[NW_COMM_LEN];
};

struct silence {
	/* These three are the CPU's own, under no lock. */
	u64 promised_ns;	/* its deadline */
	u64 longest_gap_ns;	/* for how long it has been late with no pulse, at most */
	struct absence absence;

	u64 deadline_ns;	/* the heartbeat that was missed; zero if none is */
	u64 confirmed_ns;	/* that of the last silence that was confirmed */
	u64 heard_ns;		/* the CPU's last pulse, when we last looked */
	unsigned int answers;	/* how many pulses in a row found it taking interrupts */
	unsigned int excuses;	/* for nw_was_excused() */
	bool overlooked;	/* but for an excuse it would have been announced */
	/* The rest starts afresh with each pulse. */
	u64 quiet_ns;
	struct nw_clocks clocks;
	bool searched;		/* its task has been looked for */
};

/* A buddy reads one stack in a walk at most, and its silent CPUs take turns. Only it uses this. */
struct turns {
	u64 walk_ns;		/* when the latest walk began */
	unsigned int seen;	/* how many that has come across */
	unsigned int next;	/* which of them has the turn */
	u64 rested_ns;
};

static DEFINE_PER_CPU(struct turns, buddy_turns);

static struct silence __percpu *silences __read_mostly;
static void (*read_stack)(const struct nw_incident *silence);

u64 nw_quiet_ns(unsigned int cpu)
{
	return nw_has_reached(nw_incident(cpu, NW_KIND_SILENCE), NW_OPEN) ?
	       READ_ONCE(per_cpu_ptr(silences, cpu)->quiet_ns) : 0;
}

bool nw_is_silent(unsigned int cpu)
{
	return nw_quiet_ns(cpu) >= (nw_limits(cpu).thresh_ns / 2 ?: 1);
}

bool nw_timer_is_dead(unsigned int cpu)
{
	return READ_ONCE(per_cpu_ptr(silences, cpu)->answers) == DEAD_TIMER_ANSWERS;
}

static void restart(struct silence *silence)
{
	WRITE_ONCE(silence->quiet_ns, 0);
	silence->clocks = (struct nw_clocks) {};
	silence->searched = false;
}

static void begin(struct silence *silence, const struct nw_incident *incident, u64 deadline_ns,
		  u64 heard_ns, u64 now)
{
	static const char unknown[NW_COMM_LEN];

	restart(silence);
	silence->overlooked = false;
	nw_was_excused(incident->cpu, &silence->excuses);
	nw_incident_open(incident, now, now - min(heard_ns ?: deadline_ns, deadline_ns));
	nw_incident_set_task(incident, READ_ONCE(nw_last_check(incident->cpu)->task.tid), unknown);
	nw_incident_track(incident, NULL);
	WRITE_ONCE(silence->deadline_ns, deadline_ns);
}

static void end(const struct silence *silence, const struct nw_incident *incident)
{
	nw_incident_advance(incident, nw_limits(incident->cpu).period_ns, nw_now(), false);
	nw_incident_close(incident, silence->overlooked);
}

static bool is_over(const struct silence *silence, unsigned int cpu)
{
	u64 missed_ns = READ_ONCE(silence->deadline_ns);

	return missed_ns && missed_ns != nw_deadline_ns(cpu);
}

static void tell_absence(struct silence *silence, const struct nw_incident *incident)
{
	const struct absence *absence = &silence->absence;
	u64 missed_ns = absence->missed_ns, late_ns = absence->back_ns - missed_ns;

	if (missed_ns == silence->confirmed_ns)
		return;
	if (!silence->deadline_ns)
		begin(silence, incident, missed_ns, missed_ns, absence->back_ns);
	if (nw_has_reached(incident, NW_CONFIRMED))
		return;
	nw_incident_confirm(incident);
	nw_incident_advance(incident, nw_limits(incident->cpu).period_ns, absence->back_ns, false);
	nw_incident_backdate(incident, late_ns - min(late_ns, incident->length.ns));
	nw_incident_set_task(incident, absence->tid, absence->comm);
	nw_incident_warn(incident, false);
}

static void end_if_over(struct silence *silence, unsigned int cpu)
{
	/* Pairs with the release in own_up(). */
	if (smp_load_acquire(&silence->absence.untold)) {
		tell_absence(silence, nw_incident(cpu, NW_KIND_SILENCE));
		/* Pairs with the acquire there. */
		smp_store_release(&silence->absence.untold, false);
	}
	if (!is_over(silence, cpu))
		return;
	end(silence, nw_incident(cpu, NW_KIND_SILENCE));
	WRITE_ONCE(silence->answers, 0);
	WRITE_ONCE(silence->deadline_ns, 0);
}

/* A pulse that finds a stall hands the matter to stall.c. Enough others show a dead timer. */
static void note_answer(struct silence *silence, const struct nw_incident *incident, u64 heard_ns,
			u64 now)
{
	bool stalled = nw_has_reached(nw_incident(incident->cpu, NW_KIND_STALL), NW_CONFIRMED);
	unsigned int answers = stalled ? 0 : silence->answers + 1;

	silence->heard_ns = heard_ns;
	restart(silence);
	if (stalled)
		silence->overlooked = false;
	if (answers >= DEAD_TIMER_ANSWERS) {
		end(silence, incident);
		begin(silence, incident, silence->deadline_ns, heard_ns, now);
	}
	WRITE_ONCE(silence->answers, min(answers, DEAD_TIMER_ANSWERS));
}

static void find_task(struct silence *silence, const struct nw_incident *incident)
{
	unsigned int cpu = incident->cpu;
	const struct task_struct *task;
	char idle[NW_COMM_LEN] = "";

	snprintf(idle, sizeof(idle), "swapper/%u", cpu);
	rcu_read_lock();
	task = nw_running_task(cpu);
	if (!IS_ERR(task))
		nw_incident_set_task(incident, task ? task->pid : 0, task ? task->comm : idle);
	rcu_read_unlock();
	silence->searched = true;
}

static void read_stack_in_turn(const struct nw_incident *incident, u64 now)
{
	struct turns *turns = this_cpu_ptr(&buddy_turns);
	u64 start_ns, end_ns;

	if (turns->walk_ns != now) {
		turns->walk_ns = now;
		if (turns->next >= turns->seen)
			turns->next = 0;
		turns->seen = 0;
	}
	if (turns->seen++ != turns->next || now <= turns->rested_ns)
		return;
	start_ns = nw_now();
	read_stack(incident);
	end_ns = nw_now();
	turns->rested_ns = end_ns + min_t(u64, REST_PER_READ * (end_ns - start_ns), MAX_REST_NS);
	turns->next++;
}

static bool can_announce(unsigned int cpu, enum nw_verdict verdict)
{
	enum nw_severity severity = verdict == NW_VERDICT_OVERLONG ? NW_SOFT : NW_HARD;
	const struct nw_pending *pending = nw_pending(cpu, severity);

	/* A warning takes no claim. */
	if (verdict == NW_VERDICT_SILENT)
		return !nw_pending_has(pending, NW_CLAIMED);
	return !nw_pending_is_busy(pending);
}

static enum nw_verdict judge(struct silence *silence, const struct nw_incident *incident,
			     const struct nw_limits *limits)
{
	u64 unexcused_ns = min(silence->quiet_ns, nw_unexcused_ns(incident));
	enum nw_verdict verdict = nw_verdict(&silence->clocks, limits, silence->quiet_ns,
					     unexcused_ns);
	unsigned int cpu = incident->cpu;
	bool news;

	/* We may be the next to get stuck, and then nobody is left. */
	if (!verdict && unexcused_ns >= NW_EARLY_NS && !nw_has_backstop(cpu))
		verdict = NW_VERDICT_SILENT;
	news = nw_is_news(verdict, nw_state_in(incident->passed)) && can_announce(cpu, verdict);
	verdict = nw_actions_ask(incident, limits, verdict);
	if ((verdict || silence->quiet_ns >= CONFIRM_NS) &&
	    !nw_has_reached(incident, NW_CONFIRMED)) {
		nw_incident_confirm(incident);
		silence->confirmed_ns = silence->deadline_ns;
	}
	/* Only a verdict needs the task: on this CPU, or on another. */
	if (news || (!silence->searched && (silence->quiet_ns >= NW_BRIEF_NS || nw_is_silent(cpu))))
		find_task(silence, incident);

	if (nw_has_reached(incident, NW_LOCKUP))
		nw_incident_remind(incident);
	else if (news && verdict == NW_VERDICT_SILENT)
		nw_incident_warn(incident, silence->clocks.slow_ns < unexcused_ns / 2);
	else if (news && verdict == NW_VERDICT_OVERLONG)
		nw_incident_report(incident, NULL, nw_overlong_ns(limits));
	else if (news)
		nw_incident_lockup(incident, NULL, limits->thresh_ns, verdict == NW_VERDICT_PANIC);
	return verdict;
}

static void settle(unsigned int cpu)
{
	struct silence *silence = per_cpu_ptr(silences, cpu);

	/* It goes round again only if the CPU has come back just now. */
	for (;;) {
		/*
		 * Pairs with itself. Either a CPU that has moved its deadline finds the
		 * silence and its lock free, or the buddy that has freed it sees the move.
		 */
		smp_mb();
		if (!(is_over(silence, cpu) || READ_ONCE(silence->absence.untold)) ||
		    !nw_silence_trylock(cpu))
			return;
		end_if_over(silence, cpu);
		nw_silence_unlock(cpu);
	}
}

static void own_up(struct silence *silence, unsigned int cpu, u64 missed_ns, u64 now)
{
	const struct nw_incident *stall = nw_incident(cpu, NW_KIND_STALL);
	u64 gap_ns = max_t(s64, silence->longest_gap_ns, now - nw_last_pulse_ns(cpu));
	struct absence *absence = &silence->absence;
	u64 late_ns = now - missed_ns;

	if (!nw_limits(cpu).thresh_ns || nw_has_backstop(cpu) || nw_system_in_transition())
		return;
	/* Only its timer was dead, or its own NMIs have seen it. */
	if (gap_ns < late_ns / 2 ||
	    (stall->length.last_ns > missed_ns && stall->length.ns >= late_ns / 2))
		return;
	/* Pairs with the release in end_if_over(). */
	if (smp_load_acquire(&absence->untold))
		return;
	*absence = (struct absence) { .missed_ns = missed_ns, .back_ns = now, .tid = current->pid };
	memcpy(absence->comm, current->comm, NW_COMM_LEN - 1);
	/* Pairs with the acquire there. */
	smp_store_release(&absence->untold, true);
}

void nw_silence_check(const struct nw_check *check)
{
	struct silence *silence = this_cpu_ptr(silences);
	s64 late_ns = check->now - silence->promised_ns;

	if (late_ns > 0)
		silence->longest_gap_ns = max(silence->longest_gap_ns,
					      min_t(u64, check->gap_ns, late_ns));
}

void nw_silence_beat(void)
{
	struct silence *silence = this_cpu_ptr(silences);
	unsigned int cpu = smp_processor_id();
	u64 missed_ns = silence->promised_ns;

	silence->promised_ns = nw_deadline_ns(cpu);
	/* The new deadline is no earlier than now, and saves a reading of the clock. */
	if (missed_ns && silence->promised_ns >= missed_ns + NW_EARLY_NS) {
		u64 now = nw_now();

		if (now >= missed_ns + NW_EARLY_NS)
			own_up(silence, cpu, missed_ns, now);
	}
	silence->longest_gap_ns = 0;
	settle(cpu);
}

u64 nw_silence_look(unsigned int cpu, u64 now, bool *panic)
{
	const struct nw_incident *incident = nw_incident(cpu, NW_KIND_SILENCE);
	u64 deadline_ns = nw_deadline_ns(cpu), heard_ns = nw_last_pulse_ns(cpu), dt_ns;
	struct silence *silence = per_cpu_ptr(silences, cpu);
	struct nw_limits limits = nw_limits(cpu);
	struct nw_facts facts = { .unproven = true };

	if (!limits.thresh_ns || !deadline_ns || deadline_ns > now)
		return 0;
	if (!nw_silence_trylock(cpu))
		return limits.period_ns / LOOKS_PER_PERIOD;

	end_if_over(silence, cpu);
	if (!silence->deadline_ns)
		begin(silence, incident, deadline_ns, heard_ns, now);
	/* Not as soon as a pulse is heard: one comes just before the end, too. */
	if (!silence->quiet_ns)
		nw_incident_clear_profile(incident);
	if (nw_is_test_stall(cpu))
		nw_test_stall_missed();
	facts.touched = nw_was_excused(cpu, &silence->excuses);
	facts.preempted = vcpu_is_preempted(cpu);
	dt_ns = nw_incident_advance(incident, limits.period_ns, now, facts.touched);
	nw_clocks_run(&silence->clocks, &limits, nw_state_in(incident->passed), facts, dt_ns);
	WRITE_ONCE(silence->quiet_ns, silence->quiet_ns + dt_ns);
	silence->overlooked |= incident->excused && silence->quiet_ns >= limits.thresh_ns;
	if (heard_ns != silence->heard_ns)
		note_answer(silence, incident, heard_ns, now);
	/* By now it would have answered our interrupt, if only its timer were late. */
	if (NW_CAN_READ_STACKS && silence->quiet_ns >= limits.period_ns && !facts.preempted)
		read_stack_in_turn(incident, now);

	*panic = judge(silence, incident, &limits) == NW_VERDICT_PANIC;
	if (!*panic) {
		nw_silence_unlock(cpu);
		settle(cpu);
	}
	return limits.period_ns / LOOKS_PER_PERIOD;
}

int nw_silence_setup(void (*reader)(const struct nw_incident *silence))
{
	read_stack = reader;
	silences = nw_alloc_percpu(struct silence);
	return silences ? 0 : -ENOMEM;
}
