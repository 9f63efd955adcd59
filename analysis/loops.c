// SPDX-License-Identifier: GPL-2.0
/* Follows the functions on a stuck CPU's stack from look to look, and finds the loop's owner. */
#include "loops.h"

/* A counter that is further back than this has rather gone all the way round. */
#define MAX_RESTART	0x8000000

#define STEADY_LOOKS	3
#define TENURE_PER_TAIL	4

/* A loop that has less than so many times its count to go may be a callee that is just slow. */
#define FAR_FROM_BOUND	4

void nw_loops_note_move(struct nw_loops *loops, unsigned int index, u64 now)
{
	loops->levels[index].moved_ns = now;
	loops->levels[index].moves++;
	loops->count = index + 1;
}

static int progress(const struct nw_level *before, const struct nw_level *level)
{
	u32 delta = level->count - before->count;

	if (level->step != before->step || level->known != before->known)
		return 0;
	return level->step ? (int)(level->step > 0 ? delta : -delta) : 0;
}

/* A loop can only have been begun again if its function has returned meanwhile. */
static bool has_restarted(const struct nw_level *before, const struct nw_level *level)
{
	if (!before->exit || !level->exit || before->writes != level->writes ||
	    before->known != level->known)
		return false;
	return before->invariants != level->invariants ||
	       (progress(before, level) < 0 && progress(before, level) > -MAX_RESTART);
}

static bool has_moved(const struct nw_level *before, const struct nw_level *level)
{
	return before->pc != level->pc ||
	       (before->known == level->known && before->registers != level->registers);
}

static void compare(struct nw_loops *loops, unsigned int index, const struct nw_level *level,
		    u64 now)
{
	struct nw_tracked_level *tracked = &loops->levels[index];
	const struct nw_level *before = &tracked->level;
	bool same = before->parts[0].start == level->parts[0].start;

	if (!same || has_restarted(before, level)) {
		loops->count = index;
		if (index)
			nw_loops_note_move(loops, index - 1, now);
		return;
	}
	/* It has gone on from one loop to another. */
	if (before->writes != level->writes)
		tracked->looks = 0;
	tracked->counted = tracked->counted && progress(before, level) > 0 ?
			   tracked->counted + progress(before, level) : 0;
	tracked->unchanged &= before->words == level->words && before->exit == level->exit;
	if (has_moved(before, level))
		nw_loops_note_move(loops, index, now);
}

void nw_loops_add_look(struct nw_loops *loops, const struct nw_level *levels, unsigned int count,
		       u64 now)
{
	loops->first_ns = loops->first_ns ?: now;
	loops->looks++;
	for (unsigned int i = 0; i < count; i++) {
		const struct nw_level *level = &levels[count - 1 - i];
		struct nw_tracked_level *tracked = &loops->levels[i];

		if (i < loops->count)
			compare(loops, i, level, now);
		if (i >= loops->count)
			*tracked = (struct nw_tracked_level) { .since_ns = now };
		if (!tracked->looks++) {
			tracked->counted = 1;
			tracked->unchanged = true;
		}
		tracked->level = *level;
	}
	loops->count = count;
}

/* What shows that it does not return; NW_OWNER_NONE if nothing does. */
static enum nw_owner_evidence why_it_stays(const struct nw_tracked_level *tracked, u64 half_ns)
{
	if (tracked->level.exit == NW_EXIT_NONE)
		return NW_OWNER_ENDLESS;
	if (tracked->looks < STEADY_LOOKS || tracked->since_ns > half_ns)
		return NW_OWNER_NONE;
	if (tracked->level.step && tracked->counted &&
	    tracked->level.to_go / FAR_FROM_BOUND > tracked->counted)
		return NW_OWNER_COUNTS;
	if (!tracked->unchanged || tracked->level.exit < NW_EXIT_CHANGE)
		return NW_OWNER_NONE;
	return tracked->level.exit == NW_EXIT_CIRCLE ? NW_OWNER_CIRCLE : NW_OWNER_UNCHANGED;
}

/* The kernel's loop round a driver's function is how it runs drivers. */
static bool is_rival(const struct nw_tracked_level *outer, const struct nw_level *of)
{
	return outer->level.exit && (outer->level.in_module || !of->in_module);
}

/* A caller that counts its laps and has counted none has not got its call back. */
static bool stands_still(const struct nw_tracked_level *outer, const struct nw_tracked_level *inner,
			 u64 half_ns)
{
	/* But one with an end in sight may be just slow. */
	if (inner->level.step && inner->level.to_go != ~0ULL)
		return false;
	return outer->level.counts_laps && inner->looks >= STEADY_LOOKS &&
	       inner->since_ns <= half_ns;
}

/* The innermost at or outside @index that is in a loop; negative if there is none. */
static int looping_from(const struct nw_loops *loops, int index)
{
	while (index >= 0 && !loops->levels[index].level.exit)
		index--;
	return index;
}

/*
 * The outermost function that has lately been seen to get on shows that all those inside it
 * return. One move of a function that has no loop may only be its way to where it is stuck.
 */
static int first_candidate(const struct nw_loops *loops, u64 half_ns, bool *goes_round)
{
	int innermost = (int)loops->count - 1;

	for (int i = 0; i < innermost; i++) {
		const struct nw_tracked_level *tracked = &loops->levels[i];

		if (tracked->moved_ns > half_ns && (tracked->level.exit || tracked->moves > 1) &&
		    looping_from(loops, i) >= 0) {
			*goes_round = true;
			return looping_from(loops, i);
		}
	}
	return looping_from(loops, innermost);
}

/* A leaf of the kernel's, called by a driver, is a helper even if it never returns. */
static int past_helper(const struct nw_loops *loops, int index, bool stays)
{
	const struct nw_level *level = &loops->levels[index].level;
	int driver = index;

	while (driver >= 0 && !loops->levels[driver].level.in_module)
		driver--;
	if (!level->leaf || driver < 0 || driver == index)
		return index;
	return stays || looping_from(loops, driver) < 0 ? driver : looping_from(loops, driver);
}

const struct nw_level *nw_find_owner(const struct nw_loops *loops, u64 now, struct nw_owner *owner)
{
	const struct nw_tracked_level *levels = loops->levels;
	enum nw_owner_evidence stays;
	const struct nw_level *level;
	bool goes_round = false;
	unsigned int count = 1;
	int index, named;
	u64 half_ns;

	*owner = (struct nw_owner) { .looks = loops->looks < 255 ? loops->looks : 255 };
	if (!loops->count)
		return NULL;
	half_ns = levels->since_ns + (now - levels->since_ns) / 2;
	index = first_candidate(loops, half_ns, &goes_round);
	if (index < 0)
		return NULL;
	stays = why_it_stays(&levels[index], half_ns);
	/* Even the outermost function has only just come, so it may be one of many. */
	if (!stays && levels->since_ns > loops->first_ns + (now - loops->first_ns) / 2)
		return NULL;
	named = past_helper(loops, index, stays);
	if (named != index && !stays) {
		stays = why_it_stays(&levels[named], half_ns);
		index = named;
	}

	owner->functions[0] = levels[named].level.parts[0].start;
	for (int i = named - 1; i >= 0 && !stays && count < NW_MAX_SUSPECTS; i--) {
		if (!is_rival(&levels[i], &levels[named].level))
			continue;
		/* Then those further out have not either. */
		if (count == 1 && stands_still(&levels[i], &levels[named], half_ns))
			stays = NW_OWNER_CALLER_STILL;
		else
			owner->functions[count++] = levels[i].level.parts[0].start;
	}
	owner->evidence = count > 1 ? NW_OWNER_OPEN : goes_round ? NW_OWNER_GOES_ROUND :
			  stays ?: NW_OWNER_ONLY;
	level = &levels[index].level;
	owner->polls_ram = level->polls[0].address;
	owner->polls_unseen = level->polls_unseen;
	owner->takes_lock = level->polls[0].kind != NW_POLL_WORD;
	return level;
}

/*
 * As an incident ends, its loop is left and the callers go on. That does not make it theirs. Nor
 * does an owner stop being one because a look at an interrupt has wiped out its history.
 */
bool nw_replaces_owner(struct nw_loops *loops, const struct nw_owner *before,
		       const struct nw_owner *owner, u64 now)
{
	u64 function = before->functions[0];
	u64 tenure_ns = loops->owner_seen_ns - loops->owner_since_ns;
	bool on_stack = false;

	for (unsigned int i = 0; i < loops->count; i++)
		on_stack |= loops->levels[i].level.parts[0].start == function;
	if (function && !on_stack && now - loops->owner_seen_ns < tenure_ns / TENURE_PER_TAIL)
		return false;
	if (on_stack && !owner->evidence) {
		loops->owner_seen_ns = now;
		return false;
	}
	if (!on_stack)
		loops->owner_since_ns = now;
	loops->owner_seen_ns = now;
	return true;
}
