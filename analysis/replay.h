/* SPDX-License-Identifier: GPL-2.0 */
/* The way from a function's first instruction to where it is now, on paper. */
#ifndef NW_ANALYSIS_REPLAY_H
#define NW_ANALYSIS_REPLAY_H

#include "look_state.h"

/* No RAM is there, so a replay on this stack finds only what it has put there. */
#define NW_PAPER_STACK 0x100000

/* From @entry, at the function's first byte. The state at @goal is then the explorer's. */
bool nw_replay(struct nw_look *look, struct nw_paper *entry, struct nw_range function, u64 goal);

/* Makes @entry one of which nothing is known, on the paper stack. */
void nw_blank_entry(struct nw_look *look, struct nw_paper *entry);

static inline bool nw_is_on_paper(struct nw_value value)
{
	return !value.unknown && value.number - NW_PAPER_STACK / 2 < NW_PAPER_STACK;
}

/* The rest is for the function that @look->state is in, whose flow these do not keep. */

/* The first argument of the call that it is in; zero if that cannot be told. */
u64 nw_replay_to_argument(struct nw_look *look, struct nw_range function);

/* The lock that its call is waiting for; zero if that cannot be told. */
u64 nw_replay_to_lock(struct nw_look *look, struct nw_range function);

/* Adds the locks that it has taken on its way in to the outlook. Its loop writes @varying. */
bool nw_replay_taken(struct nw_look *look, struct nw_range function, u32 varying, bool leaf);

#endif
