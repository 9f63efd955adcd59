/* SPDX-License-Identifier: GPL-2.0 */
/* What a look at code starts from, works in and finds. look.h says what that is. */
#ifndef NW_ANALYSIS_LOOK_STATE_H
#define NW_ANALYSIS_LOOK_STATE_H

#include "lap.h"

#define NW_MAX_CALLERS 32

/**
 * struct nw_context - where some code has got to
 * @regs: its registers
 * @known: a bit for each of them that is valid
 * @pc: its next instruction
 * @returned: that is a return address
 * @interrupted: it is under an interrupt
 * @cut: it has more callers than these
 * @from_memory: another CPU has read its stack, so the innermost call may be over
 * @past_wait: it was a wait, and is over
 * @unwinds: it has no list of callers; the look makes one
 * @asleep: its innermost functions are the scheduler's, whose locks are of no interest
 * @awaited: the lock that it waits for, if that is known already; or else zero
 * @nr_callers: how many of @callers are valid
 * @doubtful: a bit for each that may be none, such as a stale link register
 * @callers: the return addresses on its stack, innermost first
 */
struct nw_context {
	u64 regs[NW_REG_FLAGS];
	u32 known;
	u64 pc;
	bool returned;
	bool interrupted;
	bool cut;
	bool from_memory;
	bool past_wait;
	bool unwinds;
	bool asleep;
	u64 awaited;
	unsigned int nr_callers;
	u32 doubtful;
	u64 callers[NW_MAX_CALLERS];
};

/* A function that was called through a pointer, and its first two arguments; zero if unknown. */
struct nw_entry_point {
	u64 function;
	u64 arguments[2];
};

/**
 * struct nw_look - room for one look, and what it has found
 * @outlook: of all contexts; its polls are left to whoever knows whose loop it is
 * @nr_levels: how many of @levels are valid
 * @sees_all_loops: none was too far out to be among them
 * @levels: the functions of the running context that can be to blame, innermost first
 * @context: for the caller to fill in
 * @code: the rest is the look's own
 * @explorer: of one function
 * @laps: of its loop
 * @state: at its origin
 * @next: at its caller's
 */
struct nw_look {
	struct nw_outlook outlook;
	unsigned int nr_levels;
	bool sees_all_loops;
	struct nw_level levels[NW_MAX_LEVELS];
	struct nw_context context;

	struct nw_code code;
	struct nw_explorer explorer;
	struct nw_laps laps;
	struct nw_paper state;
	struct nw_paper next;
};

#endif
