// SPDX-License-Identifier: GPL-2.0
/*
 * Collecting what every CPU that is not scheduling does. The printer runs this.
 *
 * They go on taking pulses meanwhile, and cannot be waited for. An incident is read as it changes.
 * A snapshot is copied whole, and so is a profile: a diagnosis is slow, and weighs one frame after
 * another, so new samples could move the blame to a caller.
 */
#include "collect.h"
#include "diagnose.h"
#include "lock.h"
#include "oops.h"
#include "records.h"
#include "sleeper.h"
#include "watchdog/detect/check.h"
#include "watchdog/detect/knobs.h"
#include "watchdog/detect/silence.h"
#include "watchdog/incident/life_cycle.h"
#include "watchdog/incident/symbol.h"

/* A try fails only if a pulse comes during it. */
#define COPY_TRIES 4

#define MAX_COMPLAINTS		3
#define RECENT_COMPLAINT_NS	(600ULL * NSEC_PER_SEC)

static noinline_for_stack void look_under_interrupt(struct nw_stuck *s,
						    const struct nw_snapshot *snap)
{
	unsigned int outer = nw_interrupted_frame(s->stack.frames, s->stack.nr_frames);
	struct nw_stack under = { .nr_frames = s->stack.nr_frames - outer };
	struct nw_diagnosis diagnosis;

	/* The saved words can be later than the snapshot, and from an interrupt of this wait. */
	s->node.live.interrupted_waits = !snap->nested;
	if (!under.nr_frames)
		return;
	memcpy(under.frames, s->stack.frames + outer, under.nr_frames * sizeof(u64));
	diagnosis = nw_diagnose_stack(&under);
	s->node.live.interrupted_waits = diagnosis.symptom == NW_SYMPTOM_LOCK;
	s->node.interrupted_may_hold = !s->node.live.interrupted_waits &&
				       (snap->several_locks || nw_interrupted_peer(s));
}

/* A CPU can have come to wait for a lock long after its incident began. */
static void look_for_lock(struct nw_stuck *s, const struct nw_snapshot *snap)
{
	u64 waiting_ns = READ_ONCE(nw_last_check(s->node.cpu)->waiting_ns);
	struct nw_diagnosis latest = nw_diagnose_stack(&snap->stack);
	struct nw_limits limits = nw_limits(s->node.cpu);
	bool lasting = !s->node.live.from_memory && waiting_ns &&
		       snap->time_ns >= waiting_ns + limits.period_ns / 2;

	if (latest.symptom != NW_SYMPTOM_LOCK ||
	    (!lasting && s->node.diagnosis.symptom != NW_SYMPTOM_LOCK))
		return;
	s->node.diagnosis = latest;
	s->stack = snap->stack;
	s->node.live.waiting_ns = lasting ? waiting_ns : s->node.live.waiting_ns;
	s->node.live.lock = nw_awaited_lock(snap, s->node.live.waiting_ns);
	look_under_interrupt(s, snap);
}

static void describe(struct nw_stuck *s, const struct nw_incident *incident,
		     const struct nw_profile *profile)
{
	*s = (struct nw_stuck) {
		.node.cpu = incident->cpu,
		.node.masked = nw_is_masked(incident),
		.node.live.waiting_ns = incident->start_ns,
		.node.live.stuck_ns = incident->length.ns,
		.node.live.owner = profile->owner,
		.tid = incident->tid,
		.kind = incident->kind,
		.loop = incident->loop,
		.start_ns = incident->start_ns,
		.unscheduled_ns = incident->loop ? 0 : incident->length.ns,
	};
	memcpy(s->comm, incident->comm, NW_COMM_LEN - 1);
	s->node.diagnosis = nw_diagnose_incident(incident, profile);
	if (profile->nr_stacks)
		s->stack = nw_typical_stack(profile, &s->node.diagnosis);
	s->node.live.from_memory = incident->kind == NW_KIND_SILENCE && s->stack.nr_frames;
}

/* A lock that has no slow path shows only in the code of the loop that waits for it. */
static void add_view(struct nw_stuck *s, const struct nw_snapshot *snap)
{
	struct nw_live_facts *live = &s->node.live;

	s->outlook = snap->view.outlook;
	live->outlook = &s->outlook;
	if (s->node.diagnosis.symptom != NW_SYMPTOM_LOCK)
		return;
	live->lock = s->outlook.lock_is_guess ? 0 : s->outlook.lock;
	if (!live->lock && s->outlook.polls[0].kind != NW_POLL_WORD) {
		live->lock = s->outlook.polls[0].address;
		live->waiting_ns = snap->view.polling_ns;
	}
	look_under_interrupt(s, snap);
}

static void add_what_is_live(struct nw_stuck *s, u64 now, struct nw_snapshot *snap)
{
	const struct nw_incident *hog = nw_incident(s->node.cpu, NW_KIND_HOG);
	bool remote = s->node.live.from_memory;

	s->node.live.free_ns = READ_ONCE(nw_last_check(s->node.cpu)->free_ns);
	if (!s->stack.nr_frames)
		return;
	if (nw_has_reached(hog, NW_OPEN) && !remote && !s->loop) {
		u64 since_ns = READ_ONCE(hog->start_ns);

		s->unscheduled_ns = max(s->unscheduled_ns, now - min(now, since_ns));
	}
	if (!nw_copy_snapshot(s->node.cpu, remote, snap) || snap->time_ns < s->start_ns)
		return;
	s->node.live.words = nw_saved_words_of(s->node.cpu, remote);
	if (snap->view.time_ns >= s->start_ns && s->kind != NW_KIND_STORM)
		add_view(s, snap);
	look_for_lock(s, snap);
}

static const struct nw_profile *copy_profile(struct nw_profile *to, unsigned int cpu,
					     enum nw_kind kind)
{
	for (int try = 0; try < COPY_TRIES; try++) {
		/* A torn copy is caught below. */
		data_race(memcpy(to, nw_profile(cpu, kind), sizeof(*to)));
		/* It has no partner: it only keeps our two readings apart. */
		smp_rmb();
		/* A sample that was added during the copy shows as a difference. */
		if (!data_race(memcmp(to, nw_profile(cpu, kind), sizeof(*to))))
			break;
	}
	return to;
}

/* On its way in and out, and in the softirqs that follow, an interrupt shows only in the frames. */
static bool is_in_interrupt(const struct nw_stack *stack)
{
	return stack->context == NMIWATCH_CONTEXT_HARDIRQ ||
	       nw_interrupted_frame(stack->frames, stack->nr_frames) < stack->nr_frames;
}

/* A CPU that has long been in one loop is not to be blamed for the interrupt of the moment. */
static bool is_in_passing_stall(unsigned int cpu, struct nw_profile *profile)
{
	const struct nw_incident *hog = nw_incident(cpu, NW_KIND_HOG);

	if (!nw_has_reached(hog, NW_TRACKED) ||
	    READ_ONCE(nw_incident(cpu, NW_KIND_STALL)->length.ns) >= READ_ONCE(hog->length.ns) / 2)
		return false;
	copy_profile(profile, cpu, NW_KIND_STALL);
	return is_in_interrupt(&profile->stacks[0].stack) &&
	       (cpu == raw_smp_processor_id() || nw_diagnose(profile).symptom != NW_SYMPTOM_LOCK);
}

/* Returns false if there is nothing to say of it. */
static bool describe_other(struct nw_stuck *s, unsigned int cpu, bool early,
			   struct nw_profile *scratch)
{
	bool silent = nw_is_silent(cpu) || (early && nw_quiet_ns(cpu) >= NW_BRIEF_NS);
	enum nw_kind kind;

	if (nw_has_reached(nw_incident(cpu, NW_KIND_STALL), NW_CONFIRMED) &&
	    !is_in_passing_stall(cpu, scratch))
		kind = NW_KIND_STALL;
	else if (nw_has_reached(nw_incident(cpu, NW_KIND_STORM), NW_REPORTED))
		kind = NW_KIND_STORM;
	else if (silent)
		kind = NW_KIND_SILENCE;
	else if (nw_has_reached(nw_incident(cpu, NW_KIND_HOG), NW_TRACKED))
		kind = NW_KIND_HOG;
	else
		return false;
	describe(s, nw_incident(cpu, kind), copy_profile(scratch, cpu, kind));
	/* A stall stops growing when its NMIs stop coming. */
	if (kind == NW_KIND_STALL && silent) {
		u64 silent_ns = READ_ONCE(nw_incident(cpu, NW_KIND_SILENCE)->length.ns);

		s->node.live.stuck_ns = max(s->node.live.stuck_ns, silent_ns);
	}
	return true;
}

/* One that is analysed again has gone on since its report. */
static void describe_subject(struct nw_stuck *s, const struct nw_pending *pending,
			     struct nw_profile *scratch)
{
	const struct nw_incident *reported = &pending->incident;
	const struct nw_incident *live = nw_incident(reported->cpu, reported->kind);

	if (nw_pending_has(pending, NW_LOGGED) && !reported->loop &&
	    READ_ONCE(live->start_ns) == reported->start_ns)
		describe(s, live, copy_profile(scratch, reported->cpu, reported->kind));
	else
		describe(s, reported, &pending->samples.profile);
}

/* @pending may be NULL. Returns the first of @room that is left. */
static struct nw_stuck *collect(struct nw_analysis *analysis, const struct nw_pending *pending,
				struct nw_stuck *room, union nw_collect_scratch *scratch)
{
	struct nw_graph *graph = &analysis->graph;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (pending && cpu == pending->incident.cpu) {
			describe_subject(room, pending, &scratch->profile);
			analysis->subject = &room->node;
		} else if (!cpu_online(cpu)) {
			continue;
		} else if (!nw_limits(cpu).thresh_ns) {
			graph->incomplete = true;
			continue;
		} else if (!describe_other(room, cpu, analysis->early, &scratch->profile)) {
			continue;
		}
		add_what_is_live(room, analysis->now, &scratch->snapshot);
		nw_add_stuck(graph, room++);
	}
	if (nw_latest_oops(room))
		nw_add_stuck(graph, room++);
	return room;
}

static bool is_holder(struct nw_analysis *analysis, struct nw_stuck *room,
		      union nw_collect_scratch *scratch, u32 tid)
{
	return nw_describe_sleeper(room, &scratch->words, tid) &&
	       nw_consider_task(&analysis->graph, &room->node);
}

/* With no CPU on its way to the unlock, the kernel may have said who slept or left with a lock. */
static noinline_for_stack void look_beyond_cpus(struct nw_analysis *analysis, struct nw_stuck *room,
						union nw_collect_scratch *scratch)
{
	const struct nw_node *last = nw_last_in_chain(&analysis->cause);
	struct nw_complaint complaints[MAX_COMPLAINTS];
	unsigned int count, i = 0;

	if (!last->dead && (!last->edge.first || analysis->cause.culprit))
		return;
	count = nw_find_complaints(complaints, MAX_COMPLAINTS, U64_MAX, scratch->line,
				   sizeof(scratch->line));
	while (i < count && (last->dead ? complaints[i].pid != nw_stuck_of(last)->tid :
					  !is_holder(analysis, room, scratch, complaints[i].pid)))
		i++;
	if (i < count)
		analysis->complaint = complaints[i];
	else if (!last->dead && !is_holder(analysis, room, scratch, nw_found_sleeper()) && count &&
		 complaints[0].age_ns < last->live.stuck_ns + RECENT_COMPLAINT_NS)
		analysis->complaint = complaints[0];
	analysis->exited = analysis->complaint.pid && nw_has_exited(analysis->complaint.pid);
	nw_find_cause(&analysis->graph, analysis->subject, &analysis->cause);
}

void nw_collect_and_analyse(struct nw_analysis *analysis, const struct nw_pending *pending,
			    struct nw_stuck *room, union nw_collect_scratch *scratch)
{
	analysis->now = nw_now();
	analysis->late = nw_pending_has(pending, NW_DUE_END);
	analysis->complaint = (struct nw_complaint) {};
	nw_graph_init(&analysis->graph, nw_compare_functions);
	if (analysis->late) {
		describe(room, &pending->incident, &pending->samples.profile);
		analysis->subject = &room->node;
		nw_add_stuck(&analysis->graph, room);
	} else {
		room = collect(analysis, pending, room, scratch);
	}
	nw_analyse(analysis, &nw_records);
	if (!analysis->late)
		look_beyond_cpus(analysis, room, scratch);
}

void nw_collect_cpus(struct nw_analysis *analysis, struct nw_stuck *room,
		     union nw_collect_scratch *scratch)
{
	*analysis = (struct nw_analysis) { .now = nw_now() };
	nw_graph_init(&analysis->graph, nw_compare_functions);
	collect(analysis, NULL, room, scratch);
	nw_apply_live_rules(&analysis->graph, &nw_records, NULL);
}

void nw_collect_early(struct nw_analysis *analysis, struct nw_stuck *room,
		      union nw_collect_scratch *scratch)
{
	struct nw_node *node;

	*analysis = (struct nw_analysis) { .now = nw_now(), .early = true };
	nw_graph_init(&analysis->graph, nw_compare_functions);
	room = collect(analysis, NULL, room, scratch);
	for (node = analysis->graph.cpus.first; node; node = node->next) {
		if (node->diagnosis.symptom == NW_SYMPTOM_LOCK &&
		    (!analysis->subject || node->live.stuck_ns > analysis->subject->live.stuck_ns))
			analysis->subject = node;
	}
	if (!analysis->subject) {
		nw_apply_live_rules(&analysis->graph, &nw_records, NULL);
		return;
	}
	nw_analyse(analysis, &nw_records);
	look_beyond_cpus(analysis, room, scratch);
}
