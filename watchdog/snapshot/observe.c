// SPDX-License-Identifier: GPL-2.0
/* When a stuck CPU's code is looked at, and where the results go. */
#include <linux/hash.h>

#include "analysis/loops.h"
#include "arch/inspect.h"
#include "compat/task.h"
#include "examine.h"
#include "memory.h"
#include "observe.h"
#include "pulse_lock.h"
#include "remote.h"
#include "watchdog/detect/grace.h"
#include "watchdog/detect/hog.h"
#include "watchdog/detect/stall.h"
#include "watchdog/detect/test_stall.h"
#include "watchdog/incident/symbol.h"

/* Between looks: a part of the time so far, within these. A 32-bit counter takes longer to wrap. */
#define LEAST_GAP_NS	(20 * NSEC_PER_MSEC)
#define MOST_GAP_NS	(500 * NSEC_PER_MSEC)
#define GAPS_SO_FAR	8
/* And this many times as long as the last took, unless it was paused. */
#define GAP_PER_LOOK	4

#define NOTICE_BITS	8

enum { FOR_STALL, FOR_HOG, FOR_LOOP, FOR_NOSCHED, OWN_INCIDENTS };

/**
 * struct observer - what one writer has made of one CPU
 * @view: at the latest look
 * @next_ns: when another is due
 * @rested_ns: before this there is none in any case
 */
struct observer {
	struct nw_view view;
	u64 next_ns;
	u64 rested_ns;
};

/**
 * struct own_observer - the same for the CPU's own pulses, under its pulse lock
 * @base: that
 * @loops: for each of its incidents
 * @depth: how many interrupts it was in at the latest look
 * @strays: how many samples in a row have not had @place
 * @deeper_ns: since when all samples have been in more; zero if the last was not
 * @waiting_ns: the check's at the latest look
 * @place: the function that it was to stay in; others read the first start
 * @seen_ns: when a sample last had that; others read it
 */
struct own_observer {
	struct observer base;
	struct nw_loops loops[OWN_INCIDENTS];
	unsigned int depth;
	unsigned int strays;
	u64 deeper_ns;
	u64 waiting_ns;
	struct nw_range place[2];
	u64 seen_ns;
};

/* Under the silence's lock. */
struct remote_observer {
	struct observer base;
	struct nw_loops loops;
	struct nw_remote_stack latest;
};

static struct own_observer __percpu *own_observers;
static struct remote_observer __percpu *remote_observers;

/* Until then a stuck CPU may be waiting for any that does not schedule. Anyone writes it. */
static u64 wanted_until_ns;

/*
 * The words that stuck CPUs are yet to write, by their hash. This tells a poller that it is a
 * victim where no wait graph can: it gets no report, or its writer is no longer stuck by then.
 * Anyone writes any, so one can be lost or torn.
 */
static struct notice {
	u64 address;
	u64 until_ns;
	unsigned int cpu;
} notices[1 << NOTICE_BITS];

static struct notice *notice_for(u64 address)
{
	return &notices[hash_64(address / sizeof(u64), NOTICE_BITS)];
}

static void post_notices(const struct nw_outlook *outlook, unsigned int cpu, u64 until_ns)
{
	for (unsigned int i = 0; i < outlook->nr_writes; i++) {
		struct notice *notice = notice_for(outlook->writes[i].address);

		if (!outlook->writes[i].size)
			continue;
		WRITE_ONCE(notice->address, outlook->writes[i].address);
		WRITE_ONCE(notice->cpu, cpu);
		WRITE_ONCE(notice->until_ns, until_ns);
	}
}

static bool is_victim(const struct nw_poll *polls, unsigned int cpu, u64 now)
{
	for (unsigned int i = 0; i < NW_MAX_POLLS && polls[i].address; i++) {
		const struct notice *notice = notice_for(polls[i].address);

		if (nw_overlap(READ_ONCE(notice->address), 1, polls[i].address, polls[i].size) &&
		    READ_ONCE(notice->cpu) != cpu && READ_ONCE(notice->until_ns) > now)
			return true;
	}
	return false;
}

/* Returns the owner's level, or NULL. */
static const struct nw_level *feed(struct nw_loops *loops, const struct nw_incident *incident,
				   const struct nw_look *look, u64 now)
{
	const struct nw_owner *before = nw_owner_of(incident);
	const struct nw_level *level;
	struct nw_owner owner;

	if (!before->looks)
		*loops = (struct nw_loops) {};
	nw_loops_add_look(loops, look->levels, look->nr_levels, now);
	level = nw_find_owner(loops, now, &owner);
	/* From memory, a loop that will soon end is rather the caller of one that was missed. */
	if (incident->kind == NW_KIND_SILENCE && owner.evidence == NW_OWNER_ONLY && level->step &&
	    level->to_go != ~0ULL)
		owner = (struct nw_owner) { .looks = owner.looks };
	if (owner.evidence == NW_OWNER_ONLY && !look->sees_all_loops)
		owner.evidence = NW_OWNER_INNERMOST;
	owner.is_victim = (level && is_victim(level->polls, incident->cpu, now)) ||
			  (before->is_victim && before->functions[0] == owner.functions[0]);
	if (nw_replaces_owner(loops, before, &owner, now))
		nw_incident_set_owner(incident, &owner);
	return level;
}

static void plan(struct observer *observer, const struct nw_incident *incident, u64 now)
{
	u64 end_ns = nw_now();

	observer->next_ns = now + clamp_t(u64, incident->length.ns / GAPS_SO_FAR, LEAST_GAP_NS,
					  MOST_GAP_NS);
	observer->rested_ns = end_ns + clamp_t(u64, GAP_PER_LOOK * (end_ns - now), LEAST_GAP_NS / 2,
					       MOST_GAP_NS / 4);
}

static void keep(struct observer *observer, const struct nw_look *look,
		 const struct nw_level *level, const struct nw_incident *incident, u64 now)
{
	struct nw_view *view = &observer->view;
	u64 polled = view->outlook.polls[0].address;

	view->outlook = look->outlook;
	if (level)
		memcpy(view->outlook.polls, level->polls, sizeof(level->polls));
	if (view->time_ns < incident->start_ns || polled != view->outlook.polls[0].address)
		view->polling_ns = now;
	view->time_ns = now;
	post_notices(&view->outlook, incident->cpu,
		     max(observer->next_ns, observer->rested_ns) + LEAST_GAP_NS);
}

static bool has_frame_in(const struct nw_sample *sample, unsigned int end,
			 const struct nw_range *parts)
{
	for (unsigned int i = 0; i < end; i++) {
		if (nmiwatch_frame_kind(sample->frames[i]) != NMIWATCH_FRAME_LINK &&
		    nw_is_in_parts(parts, nw_frame_function(sample->frames[i])))
			return true;
	}
	return false;
}

static bool has_address(const struct nw_sample *sample, unsigned int end, u64 address)
{
	for (unsigned int i = 1; i < end; i++) {
		if (nmiwatch_frame_kind(sample->frames[i]) == NMIWATCH_FRAME_RETURN &&
		    nmiwatch_frame_address(sample->frames[i]) == address)
			return true;
	}
	return false;
}

/* One sample in a caller, or in another of its calls, shows that the callee returns. */
static void note_moves(struct nw_loops *loops, const struct nw_sample *sample)
{
	unsigned int end = nw_interrupted_frame(sample->frames, sample->nr_frames);

	for (unsigned int i = 0; i + 1 < loops->count; i++) {
		const struct nw_level *level = &loops->levels[i].level;

		if (!has_address(sample, end, level->pc) && has_frame_in(sample, end, level->parts))
			nw_loops_note_move(loops, i, sample->time_ns);
	}
}

static unsigned int depth_of(const struct nw_sample *sample)
{
	unsigned int depth = 0;

	for (unsigned int i = 1; i < sample->nr_frames; i++)
		depth += nmiwatch_frame_kind(sample->frames[i]) == NMIWATCH_FRAME_PC;
	return depth;
}

/* Each is NULL unless this sample counts for it. Returns the shortest of those. */
static const struct nw_incident *find_incidents(const struct nw_check *check,
						const struct nw_incident **incidents)
{
	const struct nw_incident *stall = check->stall, *hog = check->hog;
	const struct nw_incident *loop = nw_loop_incident(check->cpu);
	bool stalled = nw_has_reached(stall, NW_CONFIRMED) && stall->length.ns >= LEAST_GAP_NS;
	bool hardirq = check->sample->context == NMIWATCH_CONTEXT_HARDIRQ;

	incidents[FOR_STALL] = stalled && !nw_stall_found_bystander() ? stall : NULL;
	incidents[FOR_HOG] = nw_has_reached(hog, NW_TRACKED) && !check->switched && !hardirq &&
			     (nw_hog_is_unyielding(check) ||
			      check->now < READ_ONCE(wanted_until_ns)) ? hog : NULL;
	incidents[FOR_LOOP] = nw_has_reached(loop, NW_CONFIRMED) && loop->loop == NW_LOOP_READER &&
			      loop->tid == check->sample->tid && !hardirq ? loop : NULL;
	incidents[FOR_NOSCHED] = nw_has_reached(check->nosched, NW_CONFIRMED) && !check->switched &&
				 check->nosched->length.ns >= LEAST_GAP_NS && !hardirq && !stalled ?
				 check->nosched : NULL;
	return incidents[FOR_STALL] ?: incidents[FOR_HOG] ?: incidents[FOR_LOOP] ?:
	       incidents[FOR_NOSCHED];
}

/* An interrupt of the moment is no part of a hog's loop, and one stray may be a broken stack. */
static bool is_due(struct own_observer *own, const struct nw_check *check,
		   const struct nw_incident *incident, bool in_place)
{
	unsigned int depth = depth_of(check->sample);
	bool fresh = !nw_owner_of(incident)->looks;

	own->strays = in_place || fresh ? 0 : own->strays + 1;
	if (depth <= (fresh ? 0 : own->depth))
		own->deeper_ns = 0;
	else
		own->deeper_ns = own->deeper_ns ?: check->now;
	if (incident != check->stall && own->deeper_ns &&
	    check->now < own->deeper_ns + LEAST_GAP_NS)
		return false;
	/* A look at the printer would hold up the report. */
	if (nw_in_own_work() && incident->length.ns < check->limits.thresh_ns / 2)
		return false;
	if (check->now < own->base.rested_ns || check->sample->nr_frames < 2 || own->strays == 1)
		return false;
	return fresh || !in_place || depth != own->depth || check->now >= own->base.next_ns ||
	       own->waiting_ns != check->waiting_ns;
}

/* A hog's loop says more of it than a slow interrupt does, such as one that prints our report. */
static bool in_passing_interrupt(const struct nw_check *check)
{
	u64 length_ns = check->stall->length.ns;

	return check->sample->context == NMIWATCH_CONTEXT_HARDIRQ &&
	       nw_has_reached(check->hog, NW_TRACKED) && length_ns < check->hog->length.ns / 2 &&
	       (length_ns < check->limits.thresh_ns / 2 || nw_grace_applies());
}

static bool waits_for_lock(const struct nw_look *look, const struct nw_level *level)
{
	return look->outlook.lock || (level && level->polls[0].kind != NW_POLL_WORD);
}

static void set_place(struct own_observer *own, const struct nw_level *level, u64 now)
{
	WRITE_ONCE(own->place[0].start, level ? level->parts[0].start : 0);
	own->place[0].size = level ? level->parts[0].size : U64_MAX;
	own->place[1] = level ? level->parts[1] : (struct nw_range) {};
	WRITE_ONCE(own->seen_ns, now);
}

static noinline void look_at_own(struct own_observer *own, const struct nw_check *check,
				 const struct nw_incident **incidents,
				 const struct nw_incident *shortest)
{
	struct nw_look *look = nw_get_look();
	const struct nw_level *level = NULL;

	if (!look)
		return;
	nw_examine_own(look, check->sample, check->pulse->regs, check->pulse->outer_regs);
	for (int i = OWN_INCIDENTS; i--;) {
		if (incidents[i])
			level = feed(&own->loops[i], incidents[i], look, check->now);
	}
	plan(&own->base, shortest, check->now);
	if (!in_passing_interrupt(check) || waits_for_lock(look, level)) {
		keep(&own->base, look, level, shortest, check->now);
		set_place(own, level ?: look->nr_levels ? look->levels : NULL, check->now);
	}
	if (shortest != check->hog || nw_hog_is_unyielding(check))
		WRITE_ONCE(wanted_until_ns, check->now + 2 * MOST_GAP_NS);
	own->depth = depth_of(check->sample);
	own->waiting_ns = check->waiting_ns;
	nw_put_look(look);
}

void nw_observe(const struct nw_check *check)
{
	struct own_observer *own = this_cpu_ptr(own_observers);
	const struct nw_incident *incidents[OWN_INCIDENTS], *shortest;
	const struct nw_sample *sample = check->sample;
	bool in_place;

	nw_assert_pulse_locked();
	shortest = nw_is_test_stall(check->cpu) ? NULL : find_incidents(check, incidents);
	if (shortest && !nw_frames_in_probe(sample->frames, sample->nr_frames)) {
		in_place = has_frame_in(sample, sample->nr_frames, own->place);
		if (in_place && nw_owner_of(shortest)->looks)
			WRITE_ONCE(own->seen_ns, check->now);
		for (int i = 0; i < OWN_INCIDENTS && depth_of(sample) == own->depth; i++) {
			if (incidents[i] && nw_owner_of(incidents[i])->looks)
				note_moves(&own->loops[i], sample);
		}
		/* A look would find no way out of such code, and so lose the caller's registers. */
		if (is_due(own, check, shortest, in_place) &&
		    !nw_is_between_functions(sample->frames[0]))
			look_at_own(own, check, incidents, shortest);
	}
	/* Whoever analyses a wait has its lock's address at hand. */
	nw_take_snapshot(check->pulse, &own->base.view,
			 nw_in_own_work() || in_passing_interrupt(check));
}

static void look_at_remote(struct remote_observer *remote, const struct nw_incident *silence,
			   const struct task_struct *task, struct nw_look *look)
{
	struct nw_remote_stack *latest = &remote->latest;
	u64 now = nw_now(), sp = latest->records[0] ?: latest->records[1];

	nw_examine_remote(look, silence->cpu, task, latest);
	nw_incident_add_stack(silence, &latest->stack);
	plan(&remote->base, silence, now);
	keep(&remote->base, look, feed(&remote->loops, silence, look, now), silence, now);
	WRITE_ONCE(wanted_until_ns, now + 2 * MOST_GAP_NS);
	nw_take_remote_snapshot(silence->cpu, &latest->stack, sp, latest->outer_regs,
				&remote->base.view);
}

void nw_observe_remote(const struct nw_incident *silence)
{
	struct nw_look *look = NW_CAN_READ_STACKS ? nw_get_look() : NULL;
	struct remote_observer *remote;
	const struct task_struct *task;

	if (!look)
		return;
	remote = per_cpu_ptr(remote_observers, silence->cpu);
	rcu_read_lock();
	task = nw_running_task(silence->cpu);
	if (!IS_ERR(task) && nw_read_remote_stack(&remote->latest, silence->cpu, task))
		look_at_remote(remote, silence, task, look);
	rcu_read_unlock();
	nw_put_look(look);
}

u64 nw_last_seen_in(unsigned int cpu, u64 function)
{
	const struct own_observer *its = per_cpu_ptr(own_observers, cpu);

	return READ_ONCE(its->place[0].start) == function ? READ_ONCE(its->seen_ns) : 0;
}

int nw_observe_setup(void)
{
	own_observers = nw_alloc_percpu(struct own_observer);
	if (NW_CAN_READ_STACKS)
		remote_observers = nw_alloc_percpu(struct remote_observer);
	if (!own_observers || (NW_CAN_READ_STACKS && !remote_observers))
		return -ENOMEM;
	return nw_examine_setup();
}
