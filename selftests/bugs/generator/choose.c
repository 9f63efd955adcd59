// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a seed into a spinning bug's ingredients. A choice that the kernel would refuse, or that
 * would add a second cause, is made again. Any change here gives the seeds other bugs.
 */
#include <string.h>

#include "choices.h"
#include "choose.h"
#include "dice.h"

static const int shape_weights[NR_SHAPES] = {
	[ALONE] = 16, [CHAIN] = 59, [CYCLE] = 10, [TWICE] = 3, [INTERRUPTED] = 4, [SLEPT_ON] = 4,
	[LEAKED] = 4,
};

static const int way_weights[WAY_NONE] = {
	[WAY_SPIN] = 22, [WAY_READ] = 6, [WAY_WRITE] = 6, [WAY_SEQ] = 7, [WAY_TRY] = 7,
	[WAY_BIT] = 7, [WAY_TIMER] = 6, [WAY_HRTIMER] = 6, [WAY_TASKLET] = 4, [WAY_IRQ] = 5,
	[WAY_CALL] = 6, [WAY_POLL] = 7, [WAY_KILL] = 3, [WAY_CALL_ALL] = 4, [WAY_STOP] = 4,
};

static const int context_weights[NR_CONTEXTS] = {
	[IN_TASK] = 45, [IN_WORK] = 17, [IN_TIMER] = 10, [IN_TASKLET] = 10, [IN_HRTIMER] = 9,
	[IN_IRQ] = 9,
};

static enum way any_way(void)
{
	return weighted(way_weights, WAY_NONE);
}

static void add_chain(struct bug *bug)
{
	static const int lengths[] = { 0, 74, 18, 8 };
	int length = weighted(lengths, COUNT(lengths));

	for (int i = 0; i < length; i++) {
		enum way way;

		do
			way = any_way();
		while (way >= WAY_KILL && i < length - 1);
		add_part(bug, i ? WAITS : any_loop(), way, i - 1);
	}
	add_part(bug, WAITS, WAY_NONE, length - 1);
}

/* The first part holds a spinlock, because that can be unlocked behind its back. */
static void add_cycle(struct bug *bug)
{
	int length = chance(20) ? 3 : 2;

	add_part(bug, WAITS, WAY_SPIN, length - 1);
	for (int i = 1; i < length; i++) {
		enum way way;

		do
			way = chance(25) ? WAY_SPIN : chance(25) ? WAY_HRTIMER : any_way();
		while (way >= WAY_POLL);
		add_part(bug, WAITS, way, i - 1);
	}
}

static void add_shape(struct bug *bug)
{
	bug->nr_parts = 0;
	bug->nr_guilty = 1;
	switch (bug->shape) {
	case ALONE:
		add_part(bug, any_loop(), WAY_NONE, NOBODY);
		break;
	case CHAIN:
		add_chain(bug);
		break;
	case CYCLE:
		add_cycle(bug);
		bug->nr_guilty = bug->nr_parts;
		break;
	case TWICE:
		add_part(bug, WAITS, WAY_SPIN, 0);
		break;
	case INTERRUPTED:
		add_part(bug, WORKS, WAY_SPIN, NOBODY);
		add_part(bug, WAITS, WAY_NONE, 0);
		bug->nr_guilty = 2;
		break;
	default:
		add_part(bug, bug->shape == LEAKED ? LEAKS : SLEEPS, WAY_SPIN, NOBODY);
		add_part(bug, WAITS, WAY_NONE, 0);
	}
}

/* One more waiter for a lock that already has one. */
static void add_crowd(struct bug *bug)
{
	int holder = roll(bug->nr_parts);

	if (bug->nr_parts < 4 && is_lock(bug->parts[holder].held) &&
	    chance(bug->shape == CHAIN ? 30 : 55))
		add_part(bug, WAITS, WAY_NONE, holder);
}

static void add_bystander(struct bug *bug)
{
	bool decoy = bug->shape == LEAKED || bug->shape == SLEPT_ON;
	struct part *part;

	if (!chance(decoy ? 85 : 35))
		return;
	/* stop_machine() would wait for any other loop as much as for the culprit's. */
	if (!decoy && (chance(50) || has_way(bug, WAY_STOP)))
		part = add_part(bug, BURSTS, WAY_SPIN, NOBODY);
	else
		part = add_part(bug, any_loop(), decoy || chance(70) ? WAY_SPIN : WAY_NONE, NOBODY);
	part->bystander = true;
	bug->shared = chance(35);
}

static bool suits_what_it_holds(const struct part *part)
{
	switch (part->held) {
	case WAY_TIMER:
		return part->context == IN_TIMER;
	case WAY_HRTIMER:
		return part->context == IN_HRTIMER;
	case WAY_TASKLET:
	case WAY_KILL:
		return part->context == IN_TASKLET;
	case WAY_IRQ:
		return part->context == IN_IRQ;
	case WAY_CALL:
	case WAY_CALL_ALL:
		return is_masked(part);
	default:
		return true;
	}
}

static bool suits_its_deed(const struct bug *bug, const struct part *part)
{
	bool open_task = part->context <= IN_WORK && !is_masked(part);

	if (part->deed == BURSTS)
		return part->context == IN_TASK && !part->masks;
	if (part->deed == LEAKS)
		return open_task && part->context == IN_TASK && part->holds_by == PLAIN;
	if (part->deed == SLEEPS || part->deed == WORKS)
		return open_task && part->holds_by == PLAIN;
	if (part->bystander)
		return !is_masked(part) || !has_way(bug, WAY_CALL_ALL);
	if (bug->shape == INTERRUPTED && part == &bug->parts[1])
		return part->context > IN_WORK;

	switch (awaited_way(bug, part)) {
	case WAY_TIMER:
		return !is_hardirq(part->context);
	case WAY_IRQ:
	case WAY_CALL:
	case WAY_KILL:
	case WAY_CALL_ALL:
	case WAY_STOP:
		return open_task;
	default:
		return true;
	}
}

static bool has_variants(enum way way)
{
	return is_lock(way) && way != WAY_BIT;
}

static enum variant any_variant(bool masked)
{
	if (masked)
		return chance(50) ? PLAIN : IRQSAVE;
	return roll(NR_VARIANTS);
}

/* Fails if no context will do, as for a timer that would have to make a cross-call. */
static bool choose_context(struct bug *bug, struct part *part, bool *irq_taken)
{
	enum way way = awaited_way(bug, part);

	for (int tries = 0; tries < 500; tries++) {
		part->context = weighted(context_weights, NR_CONTEXTS);
		part->masks = !is_hardirq(part->context) &&
			      chance(has_variants(part->held) || has_variants(way) ? 15 : 45);
		part->holds_by = PLAIN;
		if (has_variants(part->held))
			part->holds_by = any_variant(is_masked(part));
		if (has_variants(way) && way != WAY_SEQ && way != WAY_TRY)
			part->waits_by = any_variant(is_masked(part));
		/* There is one spare interrupt line. */
		if (part->context == IN_IRQ &&
		    (*irq_taken || (part->held != WAY_IRQ && has_way(bug, WAY_IRQ))))
			continue;
		if (suits_what_it_holds(part) && suits_its_deed(bug, part)) {
			*irq_taken |= part->context == IN_IRQ;
			return true;
		}
	}
	return false;
}

static bool choose_parts(struct bug *bug)
{
	bool irq_taken = false;

	bug->shared = false;
	add_shape(bug);
	add_crowd(bug);
	add_bystander(bug);
	for (int i = 0; i < bug->nr_parts; i++) {
		if (!choose_context(bug, &bug->parts[i], &irq_taken))
			return false;
	}
	return true;
}

static void choose_cpus(struct bug *bug)
{
	unsigned int taken = 0;

	for (int i = 0; i < bug->nr_parts; i++) {
		do
			bug->parts[i].cpu = 1 + roll(PART_CPUS);
		while (taken >> bug->parts[i].cpu & 1);
		taken |= 1U << bug->parts[i].cpu;
	}
	if (bug->shape == INTERRUPTED)
		bug->parts[1].cpu = bug->parts[0].cpu;
}

/* Whether it may take its next turn. Turns count from 1, so 0 is one that has not come. */
static bool is_due(const struct bug *bug, const struct part *part, int turn)
{
	const struct part *holder = part->awaits == NOBODY ? NULL : &bug->parts[part->awaits];

	if (part->go)
		return false;
	if (!holder || (!part->start && part->held != WAY_NONE))
		return true;
	/* It stops the controller too. */
	if (holder->held == WAY_STOP)
		return turn >= 2 * bug->nr_parts - 1;
	/* Before its deed, a leaker or a sleeper is an ordinary holder. */
	return holder->deed > WAITS ? holder->go : holder->start;
}

/*
 * Mostly a part goes from taking straight to its deed. Otherwise it pauses between them, so that
 * its waiters can come before it is stuck, or before its own culprit is.
 */
static void choose_order(struct bug *bug)
{
	static const int gaps_ms[] = { 1, 4, 10, 40, 100 };
	bool pauses = bug->shape == CYCLE || (bug->shape == CHAIN && chance(35));
	int turn = 1;

	while (turn <= 2 * bug->nr_parts) {
		struct part *part = &bug->parts[roll(bug->nr_parts)];

		if (!is_due(bug, part, turn))
			continue;
		if (part->start) {
			part->go = turn++;
		} else if (pauses && part->held != WAY_NONE && !part->bystander) {
			part->start = turn++;
		} else if (part->awaits == NOBODY || bug->shape == TWICE ||
			   bug->parts[part->awaits].start) {
			part->start = turn++;
			part->go = turn++;
		}
	}
	bug->gap_ms = gaps_ms[roll(pauses || bug->shape == INTERRUPTED ? 3 : COUNT(gaps_ms))];
}

/* The last to come of those that nobody waits for; in a bare cycle, the one that closes it. */
static void choose_judged(struct bug *bug)
{
	int best = 0;

	for (int i = 0; i < bug->nr_parts; i++) {
		const struct part *part = &bug->parts[i];
		int rank = part->go + 100 * (part->held == WAY_NONE) + 200 * (i >= bug->nr_guilty);

		if (part->bystander || rank < best)
			continue;
		best = rank;
		/* tasklet_kill() sleeps. */
		bug->judged = awaited_way(bug, part) == WAY_KILL ? part->awaits : i;
	}
}

void choose_bug(struct bug *bug, unsigned int seed)
{
	memset(bug, 0, sizeof(*bug));
	bug->seed = seed;
	seed_dice(seed);
	bug->shape = weighted(shape_weights, NR_SHAPES);
	choose_object(bug);
	while (!choose_parts(bug))
		;
	choose_code(bug);
	choose_cpus(bug);
	choose_order(bug);
	choose_judged(bug);
}
