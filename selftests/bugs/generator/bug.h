/* SPDX-License-Identifier: GPL-2.0 */
/* The ingredients of one bug. It has parts, each of which keeps one CPU busy or stuck. */
#ifndef BUGS_BUG_H
#define BUGS_BUG_H

#include <stdbool.h>

/* CPU 0 is the controller's, and the parts have the others. */
#define MAX_PARTS	5
#define MAX_DEPTH	4
#define NAME_SIZE	40
#define NOBODY		(-1)

enum shape { ALONE, CHAIN, CYCLE, TWICE, INTERRUPTED, SLEPT_ON, LEAKED, NR_SHAPES };

/* How others wait for a part. That says what it must hold, or in which context it must run. */
enum way {
	WAY_SPIN, WAY_READ, WAY_WRITE, WAY_SEQ, WAY_TRY, WAY_BIT,
	WAY_TIMER, WAY_HRTIMER, WAY_TASKLET, WAY_IRQ, WAY_CALL, WAY_POLL,
	/* Nobody waits in turn for one who waits in these ways. */
	WAY_KILL, WAY_CALL_ALL, WAY_STOP,
	WAY_NONE
};

enum context { IN_TASK, IN_WORK, IN_TIMER, IN_TASKLET, IN_HRTIMER, IN_IRQ, NR_CONTEXTS };

/* What a part's innermost function does. */
enum deed {
	/* Loops that do not end. */
	POLLS_REGISTER, POLLS_FLAG, RETRIES, WALKS_LIST, CALLS_HELPER, CALLS_BRIEF, CALLS_SLOW,
	LOOPS_UNDER_LOOP,
	WAITS, SLEEPS, LEAKS,
	/* Work that would end, if no interrupt came. */
	WORKS,
	/* Takes and drops its lock, and lets others run. */
	BURSTS
};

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
};

struct bug {
	unsigned int seed;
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

static inline bool is_hardirq(enum context context)
{
	return context >= IN_HRTIMER;
}

/* Whether interrupts are off when it comes to its deed. */
static inline bool is_masked(const struct part *part)
{
	return is_hardirq(part->context) || part->masks || part->holds_by == IRQ ||
	       part->holds_by == IRQSAVE;
}

static inline enum way awaited_way(const struct bug *bug, const struct part *part)
{
	return part->awaits == NOBODY ? WAY_NONE : bug->parts[part->awaits].held;
}

#endif
