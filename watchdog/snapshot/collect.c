// SPDX-License-Identifier: GPL-2.0
/*
 * Looking at every CPU that is not scheduling, for a report.
 *
 * They go on taking pulses meanwhile, and cannot be waited for. A look is copied
 * whole. A tally is read as it changes: its counts stay in range, and a frame is
 * only ever looked up, so the worst is a sample in the wrong place.
 */
#include "watchdog/incident/symbol.h"
#include "watchdog/watchdog.h"

/* A try fails only if another look is completed during it. */
#define LOOK_TRIES 16

static bool copy_look(struct nw_look *to, const struct nw_pose *from)
{
	for (int try = 0; try < LOOK_TRIES; try++) {
		/* Both pair with nw_pose_pulse(). */
		unsigned int seq = smp_load_acquire(&from->seq);

		/* A torn copy is caught below. */
		data_race(*to = from->looks[seq % 2]);
		smp_rmb();	/* as above */
		if (READ_ONCE(from->seq) == seq)
			return seq;
	}
	return false;
}

static noinline_for_stack void look_under_interrupt(struct nw_suspect *s,
						    const struct nw_look *look)
{
	unsigned int outer = nw_interrupted_frame(s->stack.frames, s->stack.nr_frames);
	struct nw_stack under = { .nr_frames = s->stack.nr_frames - outer };
	struct nw_diagnosis diagnosis;

	/* The traces can be later than the look, and from an interrupt of this very wait. */
	s->interrupted_waits = !look->nested;
	if (!under.nr_frames)
		return;
	memcpy(under.frames, s->stack.frames + outer, under.nr_frames * sizeof(u64));
	diagnosis = nw_diagnose_stack(&under);
	s->interrupted_waits = diagnosis.symptom == NW_SYMPTOM_LOCK;
	s->interrupted_may_hold = !s->interrupted_waits &&
				  (look->nested_lock || nw_interrupted_peer(s));
}

/* A CPU can have come to wait for a lock long after its incident began. */
static void look_for_lock(struct nw_suspect *s, const struct nw_look *look, u64 waiting_ns)
{
	struct nw_diagnosis latest = nw_diagnose_stack(&look->stack);
	struct nw_limits limits = nw_limits(s->cpu);
	bool lasting = waiting_ns && look->time_ns >= waiting_ns + limits.period_ns / 2;

	if (latest.symptom != NW_SYMPTOM_LOCK ||
	    (!lasting && s->diagnosis.symptom != NW_SYMPTOM_LOCK))
		return;
	s->diagnosis = latest;
	s->stack = look->stack;
	s->waiting_ns = lasting ? waiting_ns : s->start_ns;
	s->lock = nw_awaited_lock(look);
	look_under_interrupt(s, look);
}

static void describe(struct nw_suspect *s, const struct nw_incident *incident, bool masked)
{
	*s = (struct nw_suspect) {
		.cpu = incident->cpu,
		.tid = incident->tid,
		.masked = masked,
		.start_ns = incident->start_ns,
		.waiting_ns = incident->start_ns,
		.stuck_ns = incident->witness.seen_ns,
		.unscheduled_ns = incident->witness.seen_ns,
	};
	memcpy(s->comm, incident->comm, NW_COMM_LEN - 1);
}

static void describe_case(struct nw_suspect *s, const struct nw_case *c)
{
	describe(s, &c->incident,
		 c->incident.kind != NW_KIND_HOG && c->incident.kind != NW_KIND_STORM);
	s->diagnosis = nw_diagnose_incident(&c->incident, &c->tally);
	if (c->tally.nr_stacks)
		s->stack = c->tally.stacks[0].stack;
}

/* Its lock is unknown: the address is in a register. */
static void add_silent_wait(struct nw_suspect *s, const struct nw_silence *silence)
{
	if (s->start_ns != READ_ONCE(silence->incident.start_ns))
		return;
	/* As with a tally, a torn copy has frames in the wrong place at worst. */
	data_race(s->stack = silence->wait);
	s->diagnosis = nw_diagnose_stack(&s->stack);
	s->from_memory = s->stack.nr_frames;
}

static void add_what_is_live(struct nw_suspect *s, const struct nw_watch *watch, u64 now,
			     struct nw_look *look)
{
	u64 since_ns = READ_ONCE(watch->hog.since_ns);

	s->free_ns = READ_ONCE(watch->hog.free_ns);
	if (!s->stack.nr_frames) {
		add_silent_wait(s, &watch->silence);
		return;
	}
	if (since_ns && since_ns < now)
		s->unscheduled_ns = max(s->unscheduled_ns, now - since_ns);
	if (copy_look(look, &watch->pose) && look->time_ns >= s->start_ns) {
		s->traces = &watch->pose.traces;
		look_for_lock(s, look, READ_ONCE(watch->pose.waiting_ns));
	}
}

/* A CPU that has long been in one loop is not to be blamed for the interrupt of the moment. */
static bool is_in_passing_stall(const struct nw_watch *watch)
{
	const struct nw_case *c = &watch->stall.c;

	return READ_ONCE(watch->hog.lingering) &&
	       READ_ONCE(c->incident.witness.seen_ns) <
	       READ_ONCE(watch->hog.c.incident.witness.seen_ns) / 2 &&
	       c->tally.stacks[0].stack.context == NMIWATCH_CONTEXT_HARDIRQ &&
	       (watch->cpu == raw_smp_processor_id() ||
		nw_diagnose(&c->tally).symptom != NW_SYMPTOM_LOCK);
}

/* Returns false if there is nothing to say of it. */
static bool describe_other(struct nw_suspect *s, const struct nw_watch *watch)
{
	if (READ_ONCE(watch->stall.known) && !is_in_passing_stall(watch))
		describe_case(s, &watch->stall.c);
	else if (READ_ONCE(watch->storm.reported))
		describe_case(s, &watch->storm.c);
	else if (nw_is_silent(watch))
		describe(s, &watch->silence.incident, true);
	else if (READ_ONCE(watch->hog.lingering))
		describe_case(s, &watch->hog.c);
	else
		return false;
	s->cpu = watch->cpu;
	return true;
}

struct nw_suspect *nw_survey(struct nw_scene *scene, const struct nw_finding *finding, bool late,
			     struct nw_look *scratch)
{
	struct nw_suspect *subject = NULL;
	unsigned int cpu;

	scene->now = nw_now();
	scene->nr_suspects = 0;
	scene->blind = false;
	scene->late = late;
	for_each_possible_cpu(cpu) {
		struct nw_suspect *s = &scene->suspects[scene->nr_suspects];

		if (cpu == finding->c.incident.cpu) {
			subject = s;
			describe_case(s, &finding->c);
		} else if (late || !cpu_online(cpu)) {
			continue;
		} else if (!nw_limits(cpu).thresh_ns) {
			scene->blind = true;
			continue;
		} else if (!describe_other(s, nw_watch(cpu))) {
			continue;
		}
		if (!late)
			add_what_is_live(s, nw_watch(cpu), scene->now, scratch);
		scene->nr_suspects++;
	}
	return subject;
}
