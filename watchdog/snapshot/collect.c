// SPDX-License-Identifier: GPL-2.0
/*
 * Collecting what every CPU that is not scheduling does. The printer runs this.
 *
 * They go on taking pulses meanwhile, and cannot be waited for. A snapshot is copied whole. An
 * incident and its profile are read as they change, so the worst is a sample in the wrong place.
 */
#include "collect.h"
#include "lock.h"
#include "oops.h"
#include "watchdog/detect/check.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/detect/silence.h"
#include "watchdog/incident/life_cycle.h"

static noinline_for_stack void look_under_interrupt(struct nw_suspect *s,
						    const struct nw_snapshot *snap)
{
	unsigned int outer = nw_interrupted_frame(s->stack.frames, s->stack.nr_frames);
	struct nw_stack under = { .nr_frames = s->stack.nr_frames - outer };
	struct nw_diagnosis diagnosis;

	/* The traces can be later than the snapshot, and from an interrupt of this very wait. */
	s->interrupted_waits = !snap->nested;
	if (!under.nr_frames)
		return;
	memcpy(under.frames, s->stack.frames + outer, under.nr_frames * sizeof(u64));
	diagnosis = nw_diagnose_stack(&under);
	s->interrupted_waits = diagnosis.symptom == NW_SYMPTOM_LOCK;
	s->interrupted_may_hold = !s->interrupted_waits &&
				  (snap->nested_lock || nw_interrupted_peer(s));
}

/* A CPU can have come to wait for a lock long after its incident began. */
static void look_for_lock(struct nw_suspect *s, const struct nw_snapshot *snap)
{
	u64 waiting_ns = READ_ONCE(nw_activity(s->cpu)->waiting_ns);
	struct nw_diagnosis latest = nw_diagnose_stack(&snap->stack);
	struct nw_limits limits = nw_limits(s->cpu);
	bool lasting = waiting_ns && snap->time_ns >= waiting_ns + limits.period_ns / 2;

	if (latest.symptom != NW_SYMPTOM_LOCK ||
	    (!lasting && s->diagnosis.symptom != NW_SYMPTOM_LOCK))
		return;
	s->diagnosis = latest;
	s->stack = snap->stack;
	s->waiting_ns = lasting ? waiting_ns : s->start_ns;
	s->lock = nw_awaited_lock(snap);
	look_under_interrupt(s, snap);
}

/* @profile is NULL for a silence. */
static void describe(struct nw_suspect *s, const struct nw_incident *incident,
		     const struct nw_profile *profile)
{
	*s = (struct nw_suspect) {
		.cpu = incident->cpu,
		.tid = incident->tid,
		.masked = incident->kind != NW_KIND_HOG && incident->kind != NW_KIND_STORM,
		.start_ns = incident->start_ns,
		.waiting_ns = incident->start_ns,
		.stuck_ns = incident->length.ns,
		.unscheduled_ns = incident->length.ns,
	};
	memcpy(s->comm, incident->comm, NW_COMM_LEN - 1);
	if (!profile)
		return;
	s->diagnosis = nw_diagnose_incident(incident, profile);
	if (profile->nr_stacks)
		s->stack = profile->stacks[0].stack;
}

/* Its lock is unknown: the address is in a register. */
static void add_silent_wait(struct nw_suspect *s)
{
	if (s->start_ns != READ_ONCE(nw_incident(s->cpu, NW_KIND_SILENCE)->start_ns))
		return;
	/* As with a profile, a torn copy has frames in the wrong place at worst. */
	data_race(s->stack = *nw_silent_wait(s->cpu));
	s->diagnosis = nw_diagnose_stack(&s->stack);
	s->from_memory = s->stack.nr_frames;
}

static void add_what_is_live(struct nw_suspect *s, u64 now, struct nw_snapshot *snap)
{
	const struct nw_incident *hog = nw_incident(s->cpu, NW_KIND_HOG);

	s->free_ns = READ_ONCE(nw_activity(s->cpu)->free_ns);
	if (!s->stack.nr_frames) {
		add_silent_wait(s);
		return;
	}
	if (nw_has_reached(hog, NW_OPEN)) {
		u64 since_ns = READ_ONCE(hog->start_ns);

		s->unscheduled_ns = max(s->unscheduled_ns, now - min(now, since_ns));
	}
	if (nw_copy_snapshot(s->cpu, snap) && snap->time_ns >= s->start_ns) {
		s->traces = nw_traces_of(s->cpu);
		look_for_lock(s, snap);
	}
}

/* A CPU that has long been in one loop is not to be blamed for the interrupt of the moment. */
static bool is_in_passing_stall(unsigned int cpu)
{
	const struct nw_profile *profile = nw_profile(cpu, NW_KIND_STALL);
	const struct nw_incident *hog = nw_incident(cpu, NW_KIND_HOG);

	return nw_has_reached(hog, NW_TRACKED) &&
	       READ_ONCE(nw_incident(cpu, NW_KIND_STALL)->length.ns) <
	       READ_ONCE(hog->length.ns) / 2 &&
	       profile->stacks[0].stack.context == NMIWATCH_CONTEXT_HARDIRQ &&
	       (cpu == raw_smp_processor_id() || nw_diagnose(profile).symptom != NW_SYMPTOM_LOCK);
}

/* Returns false if there is nothing to say of it. */
static bool describe_other(struct nw_suspect *s, unsigned int cpu)
{
	enum nw_kind kind;

	if (nw_has_reached(nw_incident(cpu, NW_KIND_STALL), NW_CONFIRMED) &&
	    !is_in_passing_stall(cpu))
		kind = NW_KIND_STALL;
	else if (nw_has_reached(nw_incident(cpu, NW_KIND_STORM), NW_REPORTED))
		kind = NW_KIND_STORM;
	else if (nw_is_silent(cpu))
		kind = NW_KIND_SILENCE;
	else if (nw_has_reached(nw_incident(cpu, NW_KIND_HOG), NW_TRACKED))
		kind = NW_KIND_HOG;
	else
		return false;
	describe(s, nw_incident(cpu, kind), kind == NW_KIND_SILENCE ? NULL : nw_profile(cpu, kind));
	return true;
}

struct nw_suspect *nw_collect(struct nw_scene *scene, const struct nw_pending *pending,
			      struct nw_suspect *oops, struct nw_snapshot *scratch)
{
	bool late = nw_pending_has(pending, NW_DUE_END);
	struct nw_suspect *subject = NULL;
	unsigned int cpu;

	scene->now = nw_now();
	scene->nr_suspects = 0;
	scene->blind = false;
	scene->late = late;
	for_each_possible_cpu(cpu) {
		struct nw_suspect *s = &scene->suspects[scene->nr_suspects];

		if (cpu == pending->incident.cpu) {
			subject = s;
			describe(s, &pending->incident, &pending->samples.profile);
		} else if (late || !cpu_online(cpu)) {
			continue;
		} else if (!nw_limits(cpu).thresh_ns) {
			scene->blind = true;
			continue;
		} else if (!describe_other(s, cpu)) {
			continue;
		}
		if (!late)
			add_what_is_live(s, scene->now, scratch);
		scene->nr_suspects++;
	}
	scene->oops = !late && nw_latest_oops(oops) ? oops : NULL;
	return subject;
}
