/* SPDX-License-Identifier: GPL-2.0 */
/* The ingredients of one bug. It has parts, each of which is a busy or stuck CPU or task. */
#ifndef BUGS_BUG_H
#define BUGS_BUG_H

#include <stdbool.h>

/* CPU 0 is the controller's, and the parts have the others. */
#define PART_CPUS	5
#define MAX_PARTS	10
#define MAX_CROWD	40
#define MAX_DEPTH	4
#define NAME_SIZE	40
#define NOBODY		(-1)

/* Whether the victims spin or sleep. PREEMPT_RT has sleeping bugs of its own. */
enum family { SPINNING, SLEEPING, SLEEPING_RT };

enum shape { ALONE, CHAIN, CYCLE, TWICE, INTERRUPTED, SLEPT_ON, LEAKED, NR_SHAPES };

/* How others wait for a part. That says what it must hold, or in which context it must run. */
enum way {
	WAY_SPIN, WAY_READ, WAY_WRITE, WAY_SEQ, WAY_TRY, WAY_BIT,
	WAY_TIMER, WAY_HRTIMER, WAY_TASKLET, WAY_IRQ, WAY_CALL, WAY_POLL,
	/* Nobody waits in turn for one who waits in these ways. */
	WAY_KILL, WAY_CALL_ALL, WAY_STOP,
	WAY_NONE,

	/* The waiter sleeps. A writer holds the rwsem of the DOWN ways, and readers the next. */
	WAY_MUTEX, WAY_RT_MUTEX, WAY_DOWN_READ, WAY_DOWN_WRITE, WAY_READERS,
	/* The part itself waits for readers, and further readers queue behind it. */
	WAY_BEHIND,
	/* With WAY_QUEUED, the waiter flushes an item that is behind the part in its queue. */
	WAY_FLUSH, WAY_CANCEL, WAY_QUEUED, WAY_FLUSH_QUEUE,
	WAY_RCU, WAY_EXPEDITED, WAY_THREAD,
	NR_WAYS
};

enum context {
	IN_TASK, IN_WORK, IN_TIMER, IN_TASKLET, IN_HRTIMER, IN_IRQ, IN_SYSCALL, NR_CONTEXTS
};

/* What a part's innermost function does. */
enum deed {
	/* Loops that do not end. */
	POLLS_REGISTER, POLLS_FLAG, RETRIES, WALKS_LIST, CALLS_HELPER, CALLS_BRIEF, CALLS_SLOW,
	LOOPS_UNDER_LOOP,
	WAITS, SLEEPS, LEAKS,
	/* Work that would end, if no interrupt came. */
	WORKS,
	/* Takes and drops its lock, and lets others run. */
	BURSTS,

	/* Loops that sleep and do not end. So are those above, if the part naps. */
	POLLS_BY_MACRO, RETRIES_WAIT, CALLS_SLEEPER,
	/* A wait that has no owner. */
	BLOCKS,
	/* Returns with its sleeping lock held. */
	FORGETS,
	/* Innocent: threads that hand a lock on, and a work item that queues itself again. */
	TAKES_TURNS, REQUEUES
};

/* What an endless loop does in each round, to let others run. */
enum breather { NO_BREATHER, YIELDS, NAPS };
/*
 * What a task does after it has leaked a lock. A worker that returns is idle, a thread exits, and
 * a process is in user space.
 */
enum afterwards { RETURNS, IDLES, MAIN_LOOP, OTHER_WAIT };
enum queue { SYSTEM_QUEUE, OWN_QUEUE, ORDERED_QUEUE, NR_QUEUES };

enum variant { PLAIN, IRQ, IRQSAVE, BH, NR_VARIANTS };
enum home { STATIC_LOCK, STATIC_STRUCT, ALLOCATED, NR_HOMES };
enum optimisation { O1, O2, OS, NR_OPTIMISATIONS };

struct function {
	char name[NAME_SIZE];
	bool inlined;
	/* Picks the ordinary code around what matters. */
	unsigned int filler;
};

struct part {
	int cpu;
	enum context context;
	bool bystander;

	enum way held;
	bool raw;
	enum variant holds_by;
	/* It turns interrupts off by itself, before it takes anything. */
	bool masks;

	enum deed deed;
	/* Picks among the ways to write that deed. */
	unsigned int style;
	int awaits;
	enum variant waits_by;

	/* calls[0] is the callback, calls[taker] takes what is held, calls[depth] does the deed. */
	struct function calls[MAX_DEPTH + 1];
	int taker, depth;
	/* What the deed calls, if it needs a function. */
	struct function callee;

	/* The turns at which it starts and takes, and at which it goes on to its deed. */
	int start, go;

	/* The rest is for sleeping bugs. So many more threads do the same. */
	int others;
	enum queue queue;
	/* The item that others put behind it in its queue. */
	struct function sequel;
	/* It turns interrupts off after it has taken what it holds. */
	bool masks_inside;
	/* It takes and drops its sleeping lock in two functions that do little else. */
	bool wraps;
	enum breather breather;
	enum afterwards afterwards;
	/* Its wait for a lock is killable; and only a signal can end it. */
	bool killable, killed;
};

struct bug {
	unsigned int seed;
	enum family family;
	char prefix[8];
	enum shape shape;
	enum home home;
	enum optimisation optimisation;
	/* The bystander uses the same object as the others. */
	bool shared;
	int padding, gap_ms;
	/* The first nr_guilty parts are the bug itself. */
	int nr_parts, nr_guilty;
	struct part parts[MAX_PARTS];
	int judged;
};

static inline bool is_lock(enum way way)
{
	return way <= WAY_BIT;
}

static inline bool is_sleeping_lock(enum way way)
{
	return way >= WAY_MUTEX && way <= WAY_READERS;
}

static inline bool has_lock(const struct part *part)
{
	return is_lock(part->held) || is_sleeping_lock(part->held);
}

static inline bool takes_in_loop(const struct part *part)
{
	return part->deed == BURSTS || part->deed == TAKES_TURNS;
}

static inline bool is_rcu(enum way way)
{
	return way == WAY_RCU || way == WAY_EXPEDITED;
}

static inline bool is_hardirq(enum context context)
{
	return context == IN_HRTIMER || context == IN_IRQ;
}

/* Whether interrupts are off when it comes to its deed. */
static inline bool is_masked(const struct part *part)
{
	return is_hardirq(part->context) || part->masks || part->masks_inside ||
	       part->holds_by == IRQ || part->holds_by == IRQSAVE;
}

static inline enum way awaited_way(const struct bug *bug, const struct part *part)
{
	return part->awaits == NOBODY ? WAY_NONE : bug->parts[part->awaits].held;
}

/* Of a sleeping bug: whether its deed keeps its CPU busy. */
static inline bool spins(const struct bug *bug, const struct part *part)
{
	if (part->deed != WAITS)
		return (part->deed < WAITS || part->deed == BURSTS) && part->breather != NAPS;
	return is_lock(awaited_way(bug, part)) &&
	       (bug->family != SLEEPING_RT || bug->parts[part->awaits].raw);
}

/* The first waiter for an rt_mutex spins while the owner runs, and preemption does not end that. */
static inline bool may_spin(const struct bug *bug, const struct part *part)
{
	enum way way = awaited_way(bug, part);

	if (part->deed != WAITS || bug->shape != CHAIN)
		return false;
	if (bug->family == SLEEPING_RT ? !is_lock(way) && !is_sleeping_lock(way) :
					 way != WAY_RT_MUTEX)
		return false;
	return spins(bug, &bug->parts[part->awaits]) || may_spin(bug, &bug->parts[part->awaits]);
}

#endif
