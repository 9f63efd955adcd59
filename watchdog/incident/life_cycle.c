// SPDX-License-Identifier: GPL-2.0
/* An incident's life cycle: one function for each transition. The header says who may call. */
#include <linux/module.h>

#include "clock.h"
#include "counters_knob.h"
#include "health.h"
#include "history.h"
#include "incident_log.h"
#include "life_cycle.h"
#include "memory.h"
#include "pending.h"
#include "pulse_lock.h"
#include "stats.h"

#define CREATE_TRACE_POINTS
#include <trace/nmiwatch_watchdog.h>

struct nw_cpu_incidents __percpu *nw_incidents __read_mostly;

static struct nw_cpu_incidents *owner_of(const struct nw_incident *incident)
{
	return per_cpu_ptr(nw_incidents, incident->cpu);
}

static struct nw_samples *samples_of(const struct nw_incident *incident)
{
	if (incident->loop)
		return &owner_of(incident)->loop.samples;
	return &owner_of(incident)->samples[incident->kind];
}

static struct nw_reading *first_reading_of(const struct nw_incident *incident)
{
	if (incident->loop)
		return &owner_of(incident)->loop.first_reading;
	return &owner_of(incident)->first_readings[incident->kind];
}

static struct nw_profile *profile_of(const struct nw_incident *incident)
{
	return &samples_of(incident)->profile;
}

/* Every write goes through here. @state must have been passed, unless it is NW_CLOSED. */
static struct nw_incident *writable(const struct nw_incident *incident, enum nw_state state)
{
	lockdep_assert_irqs_disabled();
	lockdep_assert_once(incident->kind == NW_KIND_SILENCE ?
			    test_bit(0, &owner_of(incident)->silence_lock) :
			    incident->cpu == smp_processor_id() && nw_pulse_is_locked());
	lockdep_assert_once(!state || nw_has_passed(incident->passed, state));
	return (struct nw_incident *)incident;
}

static void enter(struct nw_incident *incident, enum nw_state state)
{
	lockdep_assert_once(!nw_has_passed(incident->passed, state));
	/* Pairs with the acquire in nw_has_reached(). */
	smp_store_release(&incident->passed, nw_pass(incident->passed, state));
}

/* An incident counts when it is first announced. Stalls count at their end, with their length. */
static void count_if_new(const struct nw_incident *incident, unsigned int passed)
{
	if (incident->kind != NW_KIND_STALL && nw_state_in(passed) < NW_WARNED)
		nw_count_announced(incident->cpu, incident->kind);
}

/* Unloading would hang on a stuck CPU; let it fail instead. */
static void pin(struct nw_incident *incident)
{
	if (!incident->pinned)
		incident->pinned = try_module_get(THIS_MODULE);
}

void nw_incident_open(const struct nw_incident *closed, u64 now, u64 lead_ns)
{
	struct nw_incident *incident = writable(closed, NW_CLOSED);

	incident->tid = current->pid;
	memcpy(incident->comm, current->comm, NW_COMM_LEN - 1);
	WRITE_ONCE(incident->start_ns, now);
	incident->lead_ns = lead_ns;
	incident->length = (struct nw_length) { .last_ns = now };
	incident->excused = false;
	incident->excused_ns = 0;
	enter(incident, NW_OPEN);
}

/* The history has the pulses since it began, and those before. */
static void read_history(struct nw_samples *samples, u64 start_ns)
{
	struct nw_prelude *prelude = &samples->prelude;
	const struct nw_sample *sample;

	nw_profile_clear(&samples->profile);
	prelude->count = 0;
	for (unsigned int age = 1; (sample = nw_own_history(age)); age++) {
		typeof(prelude->samples[0]) *to = &prelude->samples[prelude->count];

		if (sample->time_ns >= start_ns) {
			nw_profile_add(&samples->profile, sample);
			continue;
		}
		to->time_ns = sample->time_ns;
		to->context = sample->context;
		to->nr_frames = min_t(u8, sample->nr_frames, NW_PRELUDE_DEPTH);
		memcpy(to->frames, sample->frames, to->nr_frames * sizeof(u64));
		if (++prelude->count == NW_PRELUDE_LEN)
			break;
	}
}

void nw_incident_track(const struct nw_incident *open, const struct nw_pulse *pulse)
{
	struct nw_incident *incident = writable(open, NW_OPEN);

	incident->real_ns = ktime_get_real_fast_ns() - (nw_now() - incident->start_ns);
	if (pulse) {
		read_history(samples_of(incident), incident->start_ns);
		nw_copy_chosen_counters(&incident->counters);
		incident->counts = (struct nmiwatch_counts) {};
		*first_reading_of(incident) = *pulse->reading;
	} else {
		nw_profile_clear(profile_of(incident));
	}
	enter(incident, NW_TRACKED);
}

void nw_incident_confirm(const struct nw_incident *open)
{
	struct nw_incident *incident = writable(open, NW_OPEN);

	/* A healthy machine has bursts of such work, and must be able to unload us in one. */
	if (incident->kind != NW_KIND_STORM && incident->kind != NW_KIND_NOSCHED &&
	    incident->loop != NW_LOOP_SOFTIRQ)
		pin(incident);
	enter(incident, NW_CONFIRMED);
}

void nw_incident_warn(const struct nw_incident *confirmed, bool preempted)
{
	struct nw_incident *incident = writable(confirmed, NW_CONFIRMED);
	struct nw_pending *pending = nw_pending(incident->cpu, NW_HARD);

	if (nw_pending_has(pending, NW_CLAIMED))
		return;
	count_if_new(incident, incident->passed);
	enter(incident, NW_WARNED);
	nw_post_silent(pending, &incident->length, preempted);
}

void nw_incident_report(const struct nw_incident *tracked, const struct nw_pulse *pulse,
			u64 thresh_ns)
{
	struct nw_incident *incident = writable(tracked, NW_TRACKED);
	struct nw_pending *pending = nw_pending(incident->cpu, NW_SOFT);

	if (!nw_pending_claim(pending))
		return;
	pin(incident);
	incident->reported_ns = incident->length.last_ns;
	count_if_new(incident, incident->passed);
	enter(incident, NW_REPORTED);
	nw_pending_fill(pending, incident, samples_of(incident), pulse, thresh_ns);
	nw_post_report(pending);
	/* These CPUs take interrupts, so they need not wait for another's heartbeat. */
	if (incident->kind == NW_KIND_STORM || incident->kind == NW_KIND_HOG)
		nw_kick_printer();
}

void nw_incident_lockup(const struct nw_incident *confirmed, const struct nw_pulse *pulse,
			u64 thresh_ns, bool panic)
{
	struct nw_incident *incident = writable(confirmed, NW_CONFIRMED);
	struct nw_pending *pending = nw_pending(incident->cpu, NW_HARD);

	if (!nw_pending_claim(pending))
		return;
	incident->reported_ns = incident->length.last_ns;
	/* A silence is far past the threshold by now. */
	incident->remind_ns = nw_next_reminder_ns(pulse ? thresh_ns : incident->length.ns);
	enter(incident, NW_LOCKUP);
	nw_count_lockup(incident->cpu);
	trace_lockup(incident, profile_of(incident), true);
	nw_pending_fill(pending, incident, samples_of(incident), pulse, thresh_ns);
	if (!panic)
		nw_post_report(pending);
}

/* Whatever was announced of it, as @passed says, is now said to be over. */
static noinline void announce_end(const struct nw_incident *incident, unsigned int passed)
{
	struct nw_pending *hard = nw_pending(incident->cpu, NW_HARD);
	const struct nw_profile *profile = profile_of(incident);
	bool lockup = nw_has_passed(passed, NW_LOCKUP);
	u64 id = 0;

	count_if_new(incident, passed);
	if (incident->kind == NW_KIND_STALL)
		nw_count_stall(incident->cpu, incident->length.ns, lockup);
	else if (incident->kind == NW_KIND_NOSCHED)
		nw_count_nosched(incident->cpu, incident->length.ns);
	if (lockup)
		trace_recover(incident, profile, true);
	else
		trace_stall(incident, profile, false);

	/* The printer logs those that have a report, with their culprit. */
	if (nw_state_in(passed) < NW_REPORTED)
		id = nw_incident_log_add(incident, profile, NULL, true);
	if (nw_has_passed(passed, NW_REPORTED))
		nw_post_end(nw_pending(incident->cpu, NW_SOFT), &incident->length, true);
	if (lockup || nw_has_passed(passed, NW_WARNED))
		nw_post_end(hard, &incident->length, lockup);
	else if (id && incident->kind == NW_KIND_STALL)
		nw_post_line(incident->cpu, id);
}

void nw_incident_close(const struct nw_incident *any, bool log)
{
	struct nw_incident *incident = writable(any, NW_CLOSED);
	unsigned int passed = incident->passed;

	WRITE_ONCE(incident->passed, 0);
	incident->suspect = false;
	if (nw_state_in(passed) < NW_TRACKED)
		return;
	if (log || nw_state_in(passed) >= NW_WARNED)
		announce_end(incident, passed);
	/* Unloading waits for every pulse, heartbeat, irq_work and thread: this may be the last. */
	if (incident->pinned)
		module_put(THIS_MODULE);
	incident->pinned = false;
}

u64 nw_incident_advance(const struct nw_incident *open, u64 period_ns, u64 now, bool excused)
{
	struct nw_incident *incident = writable(open, NW_OPEN);
	u64 gap_ns = now - min(now, incident->length.last_ns);
	u64 step_ns = nw_length_advance(&incident->length, period_ns, now);

	/* Without a backstop, nobody could look with every CPU stuck. With one, it was a pause. */
	if (gap_ns > step_ns && nw_has_reached(incident, NW_CONFIRMED) &&
	    (incident->kind == NW_KIND_STALL || incident->kind == NW_KIND_SILENCE) &&
	    !nw_has_backstop(incident->cpu))
		incident->length.ns += gap_ns - step_ns;
	if (excused) {
		incident->excused = true;
		incident->excused_ns = incident->length.ns;
	}
	return step_ns;
}

void nw_incident_backdate(const struct nw_incident *tracked, u64 ns)
{
	struct nw_incident *incident = writable(tracked, NW_TRACKED);

	WRITE_ONCE(incident->start_ns, incident->start_ns - ns);
	incident->real_ns -= ns;
	incident->lead_ns -= min(ns, incident->lead_ns);
	incident->length.ns += ns;
	if (incident->excused)
		incident->excused_ns += ns;
}

void nw_incident_shorten(const struct nw_incident *open, u64 ns)
{
	struct nw_incident *incident = writable(open, NW_OPEN);

	incident->length.ns -= ns;
	incident->excused_ns = min(incident->excused_ns, incident->length.ns);
}

void nw_incident_sample(const struct nw_incident *tracked, const struct nw_pulse *pulse,
			bool profile)
{
	struct nw_incident *incident = writable(tracked, NW_TRACKED);
	const struct nw_reading *first = first_reading_of(incident);

	incident->counts = nw_counts_between(&incident->counters.set, first, pulse->reading);
	if (profile)
		nw_profile_add(profile_of(incident), pulse->sample);
}

void nw_incident_add_stack(const struct nw_incident *tracked, const struct nw_stack *stack)
{
	struct nw_sample sample = {
		.context = stack->context,
		.flags = stack->cut ? NMIWATCH_SAMPLE_TRUNCATED : 0,
		.nr_frames = stack->nr_frames,
	};

	memcpy(sample.frames, stack->frames, sizeof(stack->frames));
	nw_profile_add(profile_of(writable(tracked, NW_TRACKED)), &sample);
}

const struct nw_owner *nw_owner_of(const struct nw_incident *tracked)
{
	return &profile_of(tracked)->owner;
}

void nw_incident_set_owner(const struct nw_incident *tracked, const struct nw_owner *owner)
{
	profile_of(writable(tracked, NW_TRACKED))->owner = *owner;
}

void nw_incident_suspect(const struct nw_incident *tracked)
{
	writable(tracked, NW_TRACKED)->suspect = true;
}

void nw_incident_clear_profile(const struct nw_incident *tracked)
{
	nw_profile_clear(profile_of(writable(tracked, NW_TRACKED)));
}

void nw_incident_set_task(const struct nw_incident *open, u32 tid, const char *comm)
{
	struct nw_incident *incident = writable(open, NW_OPEN);

	incident->tid = tid;
	memcpy(incident->comm, comm, NW_COMM_LEN - 1);
}

void nw_incident_set_loop(const struct nw_incident *open, enum nw_loop_kind loop, u64 callback)
{
	struct nw_incident *incident = writable(open, NW_OPEN);

	incident->loop = loop;
	incident->callback = callback;
}

void nw_incident_set_length(const struct nw_incident *open, const struct nw_length *length,
			    u64 excused_ns)
{
	struct nw_incident *incident = writable(open, NW_OPEN);

	incident->length = *length;
	incident->excused = excused_ns;
	incident->excused_ns = excused_ns;
}

void nw_incident_remind(const struct nw_incident *lockup)
{
	struct nw_incident *incident = writable(lockup, NW_LOCKUP);

	if (incident->length.ns < incident->remind_ns)
		return;
	incident->remind_ns = nw_next_reminder_ns(incident->length.ns);
	nw_post_reminder(nw_pending(incident->cpu, NW_HARD), &incident->length);
}

bool nw_silence_trylock(unsigned int cpu)
{
	return !test_and_set_bit_lock(0, &per_cpu_ptr(nw_incidents, cpu)->silence_lock);
}

void nw_silence_unlock(unsigned int cpu)
{
	clear_bit_unlock(0, &per_cpu_ptr(nw_incidents, cpu)->silence_lock);
}

int nw_life_cycle_setup(void)
{
	unsigned int cpu;

	nw_incidents = nw_alloc_percpu(struct nw_cpu_incidents);
	if (!nw_incidents)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct nw_incident *of = per_cpu_ptr(nw_incidents, cpu)->of;

		for (enum nw_kind kind = 0; kind < NW_KINDS; kind++)
			of[kind] = (struct nw_incident) { .kind = kind, .cpu = cpu };
		per_cpu_ptr(nw_incidents, cpu)->loop.incident = of[NW_KIND_HOG];
	}
	return 0;
}
