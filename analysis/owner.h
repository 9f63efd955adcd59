/* SPDX-License-Identifier: GPL-2.0 */
/* The function that owns a stuck CPU's loop, as loops.h finds it. */
#ifndef NW_ANALYSIS_OWNER_H
#define NW_ANALYSIS_OWNER_H

#include "types.h"

#define NW_MAX_SUSPECTS 3

/* What shows that a function owns the loop. */
enum nw_owner_evidence {
	/* The code says nothing, so only the samples can. */
	NW_OWNER_NONE,
	/* No other function on the stack is in a loop. */
	NW_OWNER_ONLY,
	/* None that could be seen is, but the stack is deeper. */
	NW_OWNER_INNERMOST,
	/* It was seen to go round, or what it calls to start again. */
	NW_OWNER_GOES_ROUND,
	/* Its counter has gone one way throughout. */
	NW_OWNER_COUNTS,
	/* Nothing that could end its loop has changed, nor has its deadline. */
	NW_OWNER_UNCHANGED,
	/* The loop round it counts its laps, and has counted none. */
	NW_OWNER_CALLER_STILL,
	NW_OWNER_CIRCLE,
	NW_OWNER_ENDLESS,
	/* It fits several. */
	NW_OWNER_OPEN,
};

/**
 * struct nw_owner - who owns the loop that keeps a CPU
 * @evidence: an enum nw_owner_evidence
 * @looks: how many it rests on, up to 255
 * @polls_ram: a word in RAM can end it
 * @polls_unseen: or one whose address is not known
 * @takes_lock: it waits for one that is a lock, or a seqcount
 * @is_victim: another stuck CPU was about to write what it polls; for the caller to set
 * @functions: the one; or if that is open, those that it can be, innermost first. Then zeros.
 */
struct nw_owner {
	u8 evidence;
	u8 looks;
	bool polls_ram;
	bool polls_unseen;
	bool takes_lock;
	bool is_victim;
	u64 functions[NW_MAX_SUSPECTS];
};

#endif
