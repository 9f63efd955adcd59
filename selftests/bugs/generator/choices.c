// SPDX-License-Identifier: GPL-2.0
/* The choices that spinning and sleeping bugs share. Any change here gives the seeds other bugs. */
#include <stdio.h>

#include "choices.h"
#include "dice.h"

static const int loop_weights[] = {
	[POLLS_REGISTER] = 14, [POLLS_FLAG] = 8, [RETRIES] = 11, [WALKS_LIST] = 11,
	[CALLS_HELPER] = 20, [CALLS_BRIEF] = 12, [CALLS_SLOW] = 12, [LOOPS_UNDER_LOOP] = 12,
};

enum deed any_loop(void)
{
	return weighted(loop_weights, COUNT(loop_weights));
}

struct part *add_part(struct bug *bug, enum deed deed, enum way held, int awaits)
{
	struct part *part = &bug->parts[bug->nr_parts++];

	*part = (struct part){ .deed = deed, .held = held, .awaits = awaits };
	return part;
}

bool has_way(const struct bug *bug, enum way way)
{
	for (int i = 0; i < bug->nr_parts; i++) {
		if (bug->parts[i].held == way)
			return true;
	}
	return false;
}

void choose_object(struct bug *bug)
{
	bug->home = chance(45) ? ALLOCATED : roll(ALLOCATED);
	bug->optimisation = roll(NR_OPTIMISATIONS);
	bug->padding = 1 + roll(60);
}

/* The words say nothing of what a function does. */
static void choose_function(const struct bug *bug, struct function *function, int number)
{
	static const char * const verbs[] = {
		"update", "handle", "process", "apply", "service", "prepare", "commit", "refresh",
		"submit", "select", "adjust", "config", "scan", "push", "load", "map",
	};
	static const char * const nouns[] = {
		"ring", "queue", "port", "link", "chan", "desc", "table", "stats", "mode", "event",
		"frame", "slot", "bank", "lane", "phy", "mac", "fifo", "cmd", "status", "filter",
		"group", "entry", "route", "gain", "clock", "power", "page", "batch", "unit", "path",
		"node",
	};
	static const char * const layers[] = { "", "hw_", "fw_" };
	/* There is a prime number of nouns, so that each comes once in a layer. */
	int noun = (bug->seed + number * (1 + bug->seed / 31 % 30)) % COUNT(nouns);

	snprintf(function->name, NAME_SIZE, "%s_%s%s_%s", bug->prefix,
		 layers[number / COUNT(nouns)], verbs[roll(COUNT(verbs))], nouns[noun]);
	function->inlined = chance(30);
	function->filler = roll(1 << 16);
}

/* For the ordinary loop round it, or so that the function that leaks is no longer running. */
static bool needs_caller(const struct part *part)
{
	return part->deed == LOOPS_UNDER_LOOP || part->deed == FORGETS;
}

static bool takes_in_deed(const struct part *part)
{
	return part->deed == LEAKS || part->deed == FORGETS || takes_in_loop(part);
}

void choose_code(struct bug *bug)
{
	unsigned long long letters = (bug->seed + 1) * 7368787ULL;
	int number = 0;

	for (int i = 0; i < 5; i++, letters /= 26)
		bug->prefix[i] = 'a' + letters % 26;
	for (struct part *part = bug->parts; part < bug->parts + bug->nr_parts; part++) {
		if (bug->family != SLEEPING_RT)
			part->raw = (part->held == WAY_SPIN || part->held == WAY_TRY) && chance(25);
		part->style = roll(720);
		part->depth = roll(MAX_DEPTH + 1);
		if (needs_caller(part) && !part->depth)
			part->depth = 1;
		part->taker = takes_in_deed(part) ? part->depth :
			      roll(part->depth + (part->deed != LOOPS_UNDER_LOOP));
		for (int level = 0; level <= part->depth; level++)
			choose_function(bug, &part->calls[level], number++);
		choose_function(bug, &part->callee, number++);
		if (part->held == WAY_QUEUED)
			choose_function(bug, &part->sequel, number++);
		part->calls[0].inlined = false;
		if (needs_caller(part))
			part->calls[part->depth].inlined = false;
		if (part->deed == CALLS_BRIEF || part->deed == CALLS_SLOW)
			part->callee.inlined = false;
	}
}
