/* SPDX-License-Identifier: GPL-2.0 */
/* The way from a function's first instruction to where it is now, on paper. */
#ifndef NW_ANALYSIS_REPLAY_H
#define NW_ANALYSIS_REPLAY_H

#include "look.h"

/* For the function that @look->state is in, whose flow these do not keep. */

/* The lock that its call is waiting for; zero if that cannot be told. */
u64 nw_replay_to_lock(struct nw_look *look, struct nw_range function);

/* Adds the locks that it has taken on its way in to the outlook. @varying are its loop's. */
void nw_replay_taken(struct nw_look *look, struct nw_range function, u32 varying);

#endif
