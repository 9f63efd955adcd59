// SPDX-License-Identifier: GPL-2.0
/*
 * A spinlock does not record its owner. But whoever holds it cannot have scheduled
 * since its first waiter came, and usually keeps its address at hand for the unlock.
 * A wrong accusation is worse than none, so where that leaves a choice, none is made.
 */
#include <linux/bits.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "blame.h"
#include "watchdog/incident/symbol.h"

/* An older oops needs the lock's address in its registers to be suspected. */
#define RECENT_OOPS_NS (120ULL * NSEC_PER_SEC)

static struct nw_suspect *suspects_end(const struct nw_scene *scene)
{
	return scene->suspects + scene->nr_suspects;
}

static bool has_word(const unsigned long *words, u64 word)
{
	for (unsigned int i = 0; i < NW_TRACE_WORDS; i++) {
		if (words[i] == word)
			return true;
	}
	return false;
}

/* A waiter has the address anyway, but not in the code that it interrupted. */
static bool has_address(const struct nw_suspect *s, const struct nw_group *group)
{
	return group->lock && s->traces &&
	       ((s->group != group && has_word(s->traces->own, group->lock)) ||
		(!s->interrupted_waits && has_word(s->traces->interrupted, group->lock)));
}

static bool is_waiting(const struct nw_suspect *s)
{
	return s->diagnosis.symptom == NW_SYMPTOM_LOCK || s->diagnosis.symptom == NW_SYMPTOM_CALL;
}

static bool could_hold(const struct nw_suspect *s, const struct nw_group *group)
{
	if (s->free_ns > group->first->waiting_ns)
		return false;
	return s->group != group || s->from_memory || s->interrupted_may_hold ||
	       has_address(s, group);
}

static struct nw_group *group_for(struct nw_scene *scene, const struct nw_suspect *s)
{
	struct nw_group *group, *same_site = NULL;
	unsigned int nr_same_site = 0;

	for (group = scene->groups; group < scene->groups + scene->nr_groups; group++) {
		bool site = group->first->diagnosis.place == s->diagnosis.place;

		if (group->lock == s->lock && (s->lock || site))
			return group;
		if (site && !s->lock) {
			same_site = group;
			nr_same_site++;
		}
	}
	if (nr_same_site == 1)
		return same_site;
	if (scene->nr_groups == NW_MAX_LOCKS)
		return NULL;
	scene->nr_groups++;
	*group = (struct nw_group) { .lock = s->lock, .first = s };
	return group;
}

static void group_waiters(struct nw_scene *scene, bool with_address)
{
	for (struct nw_suspect *s = scene->suspects; s < suspects_end(scene); s++) {
		if (s->diagnosis.symptom != NW_SYMPTOM_LOCK || !!s->lock != with_address)
			continue;
		s->group = group_for(scene, s);
		if (!s->group)
			continue;
		s->group->doubtful |= s->from_memory;
		if (s->waiting_ns < s->group->first->waiting_ns)
			s->group->first = s;
	}
}

typedef bool test_fn(const struct nw_suspect *s, const struct nw_group *group);

static bool runs_with_address(const struct nw_suspect *s, const struct nw_group *group)
{
	return !is_waiting(s) && has_address(s, group);
}

/* The first lock of an array shares its address with the array. */
static bool runs_with_no_other_address(const struct nw_suspect *s, const struct nw_group *group)
{
	return !s->holds && runs_with_address(s, group);
}

static bool is_prime_suspect(const struct nw_suspect *s, const struct nw_group *group)
{
	return (!s->holds && !is_waiting(s)) || has_address(s, group) ||
	       (s->group == group && s->interrupted_may_hold);
}

static bool is_anyone(const struct nw_suspect *s, const struct nw_group *group)
{
	return true;
}

/* Makes those that pass @test the possible holders. Returns the only one, or NULL. */
static struct nw_suspect *narrow(struct nw_scene *scene, struct nw_group *group, test_fn *test)
{
	u32 bit = BIT(group - scene->groups);
	struct nw_suspect *last = NULL;

	group->nr_possible = 0;
	for (struct nw_suspect *s = scene->suspects; s < suspects_end(scene); s++) {
		s->may_hold &= ~bit;
		if (could_hold(s, group) && test(s, group)) {
			s->may_hold |= bit;
			group->nr_possible++;
			last = s;
		}
	}
	return group->nr_possible == 1 ? last : NULL;
}

static bool oops_is_recent(const struct nw_scene *scene, const struct nw_group *group)
{
	return scene->oops && scene->oops->free_ns + RECENT_OOPS_NS > group->first->waiting_ns;
}

static const struct nw_suspect *eliminate(struct nw_scene *scene, struct nw_group *group,
					  unsigned int nr_open)
{
	const struct nw_suspect *only;

	if (scene->oops && has_address(scene->oops, group))
		return scene->oops;
	only = narrow(scene, group, is_prime_suspect);
	if (only && has_address(only, group))
		return only;
	if (group->doubtful) {
		narrow(scene, group, is_anyone);
		return NULL;
	}
	if (oops_is_recent(scene, group))
		return group->nr_possible ? NULL : scene->oops;
	/* With several locks open, the waiters for one may well hold another. */
	if (!group->nr_possible || (only && nr_open > 1))
		only = narrow(scene, group, is_anyone);
	/* But any CPU soon calls one that is stuck. */
	if (only && only->diagnosis.symptom == NW_SYMPTOM_CALL)
		return NULL;
	return scene->blind ? NULL : only;
}

static void assign_by(struct nw_scene *scene, test_fn *test)
{
	for (unsigned int i = 0; i < scene->nr_groups; i++) {
		struct nw_group *group = &scene->groups[i];
		struct nw_suspect *only = group->holder ? NULL : narrow(scene, group, test);

		if (only) {
			only->holds = true;
			group->holder = only;
		}
	}
}

void nw_blame(struct nw_scene *scene)
{
	unsigned int nr_open = 0;

	scene->nr_groups = 0;
	for (struct nw_suspect *s = scene->suspects; s < suspects_end(scene); s++) {
		s->group = NULL;
		s->may_hold = 0;
		s->holds = false;
	}
	group_waiters(scene, true);
	group_waiters(scene, false);

	assign_by(scene, runs_with_address);
	assign_by(scene, runs_with_no_other_address);
	for (unsigned int i = 0; i < scene->nr_groups; i++)
		nr_open += !scene->groups[i].holder;
	for (unsigned int i = 0; i < scene->nr_groups; i++) {
		if (!scene->groups[i].holder)
			scene->groups[i].holder = eliminate(scene, &scene->groups[i], nr_open);
	}
}

static bool stuck_alike(const struct nw_suspect *a, const struct nw_suspect *b)
{
	if (a->group || b->group)
		return a->group == b->group;
	return nw_in_same_function(a->diagnosis.place, b->diagnosis.place);
}

/* Which CPU was called is not known, so all that could be it must have one cause. */
static const struct nw_suspect *callee_of(const struct nw_scene *scene,
					  const struct nw_suspect *caller)
{
	const struct nw_suspect *found = NULL;

	for (struct nw_suspect *s = scene->suspects; s < suspects_end(scene); s++) {
		if (!s->masked || s->diagnosis.symptom == NW_SYMPTOM_CALL ||
		    s->stuck_ns < caller->stuck_ns / 2)
			continue;
		if (!found || (found->group && found->group->holder == s))
			found = s;
		else if (!(s->group && s->group->holder == found) && !stuck_alike(found, s))
			return NULL;
	}
	return found;
}

static const struct nw_suspect *awaited_by(const struct nw_scene *scene,
					   const struct nw_suspect *s)
{
	if (s->diagnosis.symptom == NW_SYMPTOM_CALL)
		return callee_of(scene, s);
	return s->group ? s->group->holder : NULL;
}

/* Whichever CPU is reported first, one deadlock gets one name: the first in the alphabet. */
static void name_deadlock(struct nw_cause *cause)
{
	struct nw_symbol best, other;

	for (unsigned int i = cause->cycle; i < cause->length; i++) {
		const struct nw_group *group = cause->chain[i]->group;

		cause->unproven |= group && !has_address(group->holder, group);
		nw_lookup(&other, cause->chain[i]->diagnosis.place);
		if (!cause->culprit || strcmp(other.text, best.text) < 0) {
			best = other;
			cause->culprit = cause->chain[i];
			cause->function = best.address;
		}
	}
}

u64 nw_interrupted_peer(const struct nw_suspect *s)
{
	const struct nw_stack *stack = &s->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	for (unsigned int i = outer; i < stack->nr_frames; i++) {
		if (nw_in_same_module(nw_frame_function(stack->frames[i]), s->diagnosis.place))
			return nw_frame_function(stack->frames[i]);
	}
	return 0;
}

/* The interrupt may have come in any callee, so the handler's own module goes first. */
static u64 interrupted_holder(const struct nw_suspect *s)
{
	const struct nw_stack *stack = &s->stack;
	unsigned int outer = nw_interrupted_frame(stack->frames, stack->nr_frames);

	return nw_interrupted_peer(s) ?:
	       nw_place_of(stack->frames + outer, stack->nr_frames - outer) ?: s->diagnosis.place;
}

static void close_cycle(struct nw_cause *cause, unsigned int cycle)
{
	cause->cycle = cycle;
	if (cycle < cause->length - 1) {
		cause->kind = NW_CAUSE_DEADLOCK;
		name_deadlock(cause);
		return;
	}
	cause->kind = NW_CAUSE_SELF_DEADLOCK;
	cause->culprit = cause->chain[cycle];
	cause->function = interrupted_holder(cause->culprit);
}

void nw_find_cause(const struct nw_scene *scene, const struct nw_suspect *subject,
		   struct nw_cause *cause)
{
	*cause = (struct nw_cause) {};
	for (const struct nw_suspect *s = subject; s && cause->length < NW_MAX_CHAIN;
	     s = awaited_by(scene, s)) {
		for (unsigned int i = 0; i < cause->length; i++) {
			if (cause->chain[i] == s) {
				close_cycle(cause, i);
				return;
			}
		}
		cause->chain[cause->length++] = s;
		if (s == scene->oops ||
		    (nw_is_at_fault(s->diagnosis.symptom) && s->diagnosis.place)) {
			cause->kind = s == scene->oops ? NW_CAUSE_OOPS : NW_CAUSE_CODE;
			cause->culprit = s;
			cause->function = s->diagnosis.place;
			return;
		}
	}
}
