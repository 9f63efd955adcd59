/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_PLAY_H
#define BUGS_PLAY_H

#include "contexts.h"

struct stage_bug {
	unsigned int seed;
	/* Between one turn and the next. */
	unsigned int gap_ms;
	void (*setup)(void);
	/* These end the bug, and its bystander. They may be called often, and in an interrupt. */
	void (*release)(void);
	void (*dismiss)(void);
	/* Its parts are tasks that call stage_enter(), and they sleep while they pause. */
	bool sleeping;
	int nr_parts;
	struct stage_part {
		int cpu;
		/* The turns at which it is launched, and at which stage_arrive() lets it go on. */
		int start, go;
		bool bystander;

		/* The rest is for sleeping bugs. So many more threads do the same. */
		int others;
		/* A waiter for an rt_mutex may spin for as long as the owner runs. */
		enum { STAGE_RUNS, STAGE_SLEEPS, STAGE_MAY_SPIN } settles;
		/* Only a signal can end its wait. */
		bool killed;
		/* Its task calls this last, to deal with a lock that it has leaked. */
		void (*mend)(void);
	} parts[STAGE_MAX_PARTS];
};

/* The first and the last thing that a task of a sleeping bug does. */
void stage_enter(int part);
void stage_leave(int part);

/* A part calls this once, when it has taken what others are to wait for. */
void stage_arrive(int part);

/*
 * Returns when every part is in place. The bug releases itself after @limit_ms. -EAGAIN means that
 * a part had to pause for over @pause_ms, so that a verdict could rightly blame the pause.
 * play_end() must follow in any case.
 */
int play_begin(const struct stage_bug *bug, unsigned int limit_ms, unsigned int pause_ms);
void play_end(void);

#endif
