// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a seed into a sleeping bug's ingredients. Part 0 is the end of the chain, and outside a
 * cycle each part waits for an earlier one. Any change here gives the seeds other bugs.
 */
#include <string.h>

#include "choices.h"
#include "choose_sleeping.h"
#include "dice.h"

enum end { SPINNER, POLLER, OWNERLESS, DEADLOCK, SELF_DEADLOCK, LEAKER, LONER, NR_ENDS };

static const int end_weights[NR_ENDS] = {
	[SPINNER] = 27, [POLLER] = 22, [OWNERLESS] = 15, [DEADLOCK] = 16, [SELF_DEADLOCK] = 4,
	[LEAKER] = 12, [LONER] = 4,
};

/* Few parts can hold the first five, which makes them rarer than they look. */
static const int way_weights[NR_WAYS] = {
	[WAY_SPIN] = 70, [WAY_READ] = 20, [WAY_WRITE] = 15, [WAY_RCU] = 22, [WAY_EXPEDITED] = 11,
	[WAY_MUTEX] = 32, [WAY_RT_MUTEX] = 7, [WAY_DOWN_READ] = 6, [WAY_DOWN_WRITE] = 6,
	[WAY_READERS] = 8, [WAY_BEHIND] = 100, [WAY_FLUSH] = 9, [WAY_CANCEL] = 9, [WAY_QUEUED] = 6,
	[WAY_FLUSH_QUEUE] = 7, [WAY_THREAD] = 9,
};

static const int poll_weights[] = {
	[POLLS_REGISTER] = 18, [POLLS_FLAG] = 8, [RETRIES] = 12, [CALLS_BRIEF] = 5,
	[LOOPS_UNDER_LOOP] = 14, [POLLS_BY_MACRO] = 12, [RETRIES_WAIT] = 9, [CALLS_SLEEPER] = 22,
};

static int last(const struct bug *bug)
{
	return bug->nr_parts - 1;
}

/* Whether its deed is allowed under a spinlock, or in an RCU reader. */
static bool is_atomic(const struct bug *bug, const struct part *part)
{
	if (part->deed == WAITS)
		return is_lock(awaited_way(bug, part));
	return part->deed < WAITS && !part->breather;
}

static bool can_hold(const struct bug *bug, const struct part *part, enum way way)
{
	if (part->deed == FORGETS)
		return is_sleeping_lock(way);
	if (is_lock(way))
		return bug->family == SLEEPING_RT && is_atomic(bug, part);
	if (is_rcu(way))
		return is_atomic(bug, part);
	return way != WAY_BEHIND || awaited_way(bug, part) == WAY_READERS;
}

/* Each new part waits for the one before. */
static void add_links(struct bug *bug, int count)
{
	while (count--) {
		struct part *holder = &bug->parts[last(bug)];

		do
			holder->held = weighted(way_weights, NR_WAYS);
		while (!can_hold(bug, holder, holder->held));
		add_part(bug, WAITS, WAY_NONE, last(bug));
	}
}

static int any_length(void)
{
	static const int lengths[] = { 0, 48, 30, 14, 8 };

	return weighted(lengths, COUNT(lengths));
}

static void add_spinner(struct bug *bug)
{
	struct part *part = add_part(bug, any_loop(), WAY_NONE, NOBODY);
	int length = any_length();

	if (length > 1 && chance(40)) {
		/* The first waiter spins too. */
		part->held = WAY_SPIN;
		part->raw = bug->family == SLEEPING_RT;
		add_part(bug, WAITS, WAY_NONE, 0);
		length--;
	} else if (part->deed != WALKS_LIST && part->deed != CALLS_HELPER && chance(35)) {
		part->breather = YIELDS;
	} else {
		part->masks_inside = chance(40);
	}
	add_links(bug, length);
}

static struct part *add_poller(struct bug *bug)
{
	enum deed deed = weighted(poll_weights, COUNT(poll_weights));
	struct part *part = add_part(bug, deed, WAY_NONE, NOBODY);

	if (deed < WAITS)
		part->breather = NAPS;
	return part;
}

/* The kernel notices some deadlocks of rt_mutexes alone, warns, and never lets the task go. */
static bool is_noticed(const struct bug *bug)
{
	if (bug->family == SLEEPING_RT && bug->nr_parts == 1)
		return bug->parts[0].held != WAY_READERS;
	for (int i = 0; i < bug->nr_parts; i++) {
		if (bug->parts[i].held != WAY_RT_MUTEX)
			return false;
	}
	return true;
}

/* Part 0 waits for the last one's lock, and a signal can end that wait. */
static void add_cycle(struct bug *bug, int length)
{
	do {
		bug->nr_parts = 0;
		for (int i = 0; i < length; i++) {
			enum way way;

			do
				way = weighted(way_weights, NR_WAYS);
			while (i == length - 1 ? !is_sleeping_lock(way) :
			       is_lock(way) || is_rcu(way) || way == WAY_BEHIND);
			add_part(bug, WAITS, way, (i + length - 1) % length);
		}
	} while (is_noticed(bug));
	bug->parts[0].killed = true;
	bug->nr_guilty = length;
	if (chance(50)) {
		add_part(bug, WAITS, WAY_NONE, length - 1);
		add_links(bug, chance(30));
	}
}

static void add_leaker(struct bug *bug)
{
	static const int weights[] = {
		[RETURNS] = 60, [IDLES] = 16, [MAIN_LOOP] = 14, [OTHER_WAIT] = 10,
	};

	add_part(bug, FORGETS, WAY_NONE, NOBODY)->afterwards = weighted(weights, COUNT(weights));
	add_links(bug, any_length());
}

static void add_end_and_chain(struct bug *bug, enum end end)
{
	static const enum shape shapes[NR_ENDS] = {
		CHAIN, CHAIN, CHAIN, CYCLE, TWICE, LEAKED, ALONE,
	};

	bug->shape = shapes[end];
	bug->nr_guilty = 1;
	switch (end) {
	case SPINNER:
		add_spinner(bug);
		break;
	case POLLER:
		add_poller(bug);
		add_links(bug, any_length());
		break;
	case DEADLOCK:
	case SELF_DEADLOCK:
		add_cycle(bug, end == SELF_DEADLOCK ? 1 : 2 + chance(25));
		break;
	case LEAKER:
		add_leaker(bug);
		break;
	default:
		add_part(bug, BLOCKS, WAY_NONE, NOBODY);
		add_links(bug, end == LONER ? 0 : any_length());
	}
	bug->judged = last(bug);
}

static bool can_be_many(const struct bug *bug, const struct part *part)
{
	return awaited_way(bug, part) != WAY_THREAD && !spins(bug, part) && part->deed != FORGETS;
}

/*
 * Only eight tasks of one cause are sure to be incidents. So the judged part alone is a crowd, and
 * there are several readers or a further waiter, but not both.
 */
static void add_crowds(struct bug *bug)
{
	struct part *judged = &bug->parts[bug->judged];
	int holder = roll(bug->nr_parts);

	if (bug->judged >= bug->nr_guilty && can_be_many(bug, judged)) {
		if (chance(30))
			judged->others = chance(20) ? MAX_CROWD - 1 : 1 + roll(5);
		else if (may_spin(bug, judged))
			judged->others = 1;
	}
	for (struct part *part = bug->parts; part < judged; part++) {
		if (part->held == WAY_READERS && bug->shape == CHAIN && can_be_many(bug, part) &&
		    chance(45)) {
			part->others = 1 + roll(2);
			return;
		}
	}
	if (bug->parts[holder].held != WAY_NONE && chance(35) &&
	    !can_be_many(bug, add_part(bug, WAITS, WAY_NONE, holder)))
		bug->nr_parts--;
}

/* It has read under the rwsem since its holder took it, and is now busy with something else. */
static void add_past_reader(struct bug *bug)
{
	for (int i = 0; i < bug->nr_parts && bug->shape != CYCLE && bug->shape != TWICE; i++) {
		struct part *part;

		if (bug->parts[i].held != WAY_READERS || !chance(40))
			continue;
		part = chance(50) ? add_poller(bug) : add_part(bug, BLOCKS, WAY_NONE, NOBODY);
		part->bystander = true;
		part->awaits = i;
		bug->shared = true;
		return;
	}
}

static void add_bystander(struct bug *bug)
{
	bool rcu = has_way(bug, WAY_RCU) || has_way(bug, WAY_EXPEDITED);
	enum { WAITER, POLLING, BUSY_LOCK, WORKER, READER };
	const int weights[] = {
		[WAITER] = 25, [POLLING] = 20, [BUSY_LOCK] = 22,
		[WORKER] = has_way(bug, WAY_FLUSH_QUEUE) ? 90 : 18, [READER] = rcu ? 120 : 6,
	};
	struct part *part;

	switch (weighted(weights, COUNT(weights))) {
	case WAITER:
		part = add_part(bug, BLOCKS, WAY_NONE, NOBODY);
		break;
	case POLLING:
		part = add_poller(bug);
		part->held = chance(60) ? WAY_MUTEX : WAY_NONE;
		break;
	case BUSY_LOCK:
		part = add_part(bug, TAKES_TURNS, chance(70) ? WAY_MUTEX : WAY_DOWN_WRITE, NOBODY);
		/* The last of many waits for longer than the threshold. */
		part->others = chance(50) ? 2 : 13;
		break;
	case WORKER:
		part = add_part(bug, REQUEUES, WAY_NONE, NOBODY);
		break;
	default:
		part = add_part(bug, BURSTS, WAY_RCU, NOBODY);
	}
	part->bystander = true;
}

static void choose_context(const struct bug *bug, struct part *part)
{
	bool is_awaited_work = part->held >= WAY_FLUSH && part->held <= WAY_FLUSH_QUEUE;
	bool is_thread = part->others || part->held == WAY_THREAD || part->deed == BURSTS ||
			 part->afterwards != RETURNS;

	if (!is_awaited_work && part->deed != REQUEUES && (is_thread || chance(62)))
		return;
	part->context = IN_WORK;
	if (part->held == WAY_QUEUED)
		part->queue = ORDERED_QUEUE;
	else if (part->held == WAY_FLUSH_QUEUE)
		part->queue = chance(60) ? OWN_QUEUE : ORDERED_QUEUE;
	else if (part->deed == REQUEUES)
		part->queue = bug->shared || chance(50) ? OWN_QUEUE : SYSTEM_QUEUE;
	else if (part->deed != FORGETS && chance(45))
		part->queue = chance(50) ? OWN_QUEUE : ORDERED_QUEUE;
}

/* There is one process, and it must live until the bug has ended. */
static void choose_process(struct bug *bug)
{
	struct part *part = &bug->parts[bug->shape == LEAKED ? 0 : roll(bug->nr_parts)];

	if (part->context == IN_TASK && part->afterwards == RETURNS && part->held != WAY_THREAD &&
	    !part->others && !part->killed && chance(60))
		part->context = IN_SYSCALL;
}

static void choose_variants(const struct bug *bug, struct part *part)
{
	/* With PREEMPT_RT, turning softirqs off takes a lock, which would be another link. */
	int variants = bug->family == SLEEPING_RT ? BH : NR_VARIANTS;
	enum way way = part->deed == WAITS ? awaited_way(bug, part) : WAY_NONE;

	if (is_lock(part->held))
		part->holds_by = roll(variants);
	if (is_sleeping_lock(part->held) && part->deed != FORGETS)
		part->wraps = chance(15);
	if (is_lock(way))
		part->waits_by = roll(variants);
	if (!is_sleeping_lock(way) && way != WAY_BEHIND)
		return;
	/* Nobody can unlock for a task that has gone. */
	if (bug->shape == LEAKED && !part->awaits && bug->parts[0].afterwards == RETURNS)
		part->killed = true;
	part->killable = part->killed || chance(15);
}

/*
 * A part that spins has a CPU to itself. So has a leaker, or its worker might go on to run one of
 * its victims.
 */
static void choose_cpus(struct bug *bug)
{
	unsigned int taken = 0;

	for (int alone = 1; alone >= 0; alone--) {
		for (struct part *part = bug->parts; part < bug->parts + bug->nr_parts; part++) {
			if ((spins(bug, part) || part->deed == FORGETS) != alone)
				continue;
			do
				part->cpu = 1 + roll(PART_CPUS);
			while (taken >> part->cpu & 1);
			taken |= alone << part->cpu;
		}
	}
}

static void start_and_go(struct part *part, int *turn)
{
	part->start = (*turn)++;
	part->go = (*turn)++;
}

/* All take first. Then they go on to wait, from any one of them. Returns the last. */
static int order_cycle(struct bug *bug, int *turn)
{
	int length = bug->nr_guilty, next = roll(length), step = chance(50) ? 1 : length - 1;

	for (int i = 0; i < length; i++)
		bug->parts[i].start = (*turn)++;
	for (int i = 0; i < length; i++) {
		next = (next + step) % length;
		bug->parts[next].go = (*turn)++;
	}
	return next;
}

/* Sometimes the end of a chain pauses, so that its first waiter comes before it is stuck. */
static void choose_order(struct bug *bug)
{
	static const int gaps_ms[] = { 1, 4, 10, 40, 100 };
	struct part *first = bug->parts, *end = bug->parts + bug->nr_parts, *part;
	bool late = bug->shape == CHAIN && !spins(bug, first) && !first->others &&
		    first[1].others < MAX_CROWD - 1 && chance(25);
	int turn = 1;

	for (part = first; part < end; part++) {
		if (part->bystander && part->awaits == NOBODY && chance(60))
			start_and_go(part, &turn);
	}
	if (bug->shape == CYCLE) {
		int closer = order_cycle(bug, &turn);

		if (bug->judged < bug->nr_guilty)
			bug->judged = closer;
	}
	for (part = first; part < end; part++) {
		if (part->start)
			continue;
		if (late && part == first)
			part->start = turn++;
		else
			start_and_go(part, &turn);
		if (late && part == first + 1)
			first->go = turn++;
		/* A past reader must come before any writer. */
		for (struct part *reader = part + 1; reader < end; reader++) {
			if (reader->bystander && reader->awaits == part - first)
				start_and_go(reader, &turn);
		}
	}
	bug->gap_ms = gaps_ms[roll(late || bug->shape == CYCLE ? 3 : COUNT(gaps_ms))];
}

void choose_sleeping_bug(struct bug *bug, unsigned int seed, enum family family)
{
	memset(bug, 0, sizeof(*bug));
	bug->seed = seed;
	bug->family = family;
	seed_dice(~seed);
	choose_object(bug);
	add_end_and_chain(bug, weighted(end_weights, NR_ENDS));
	add_crowds(bug);
	bug->shared = chance(has_way(bug, WAY_FLUSH_QUEUE) ? 70 : 35);
	add_past_reader(bug);
	for (int i = 0; i < 2 && chance(i ? 25 : 55); i++)
		add_bystander(bug);
	for (int i = 0; i < bug->nr_parts; i++) {
		choose_context(bug, &bug->parts[i]);
		choose_variants(bug, &bug->parts[i]);
	}
	choose_process(bug);
	choose_code(bug);
	choose_cpus(bug);
	choose_order(bug);
}
