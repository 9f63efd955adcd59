/* SPDX-License-Identifier: GPL-2.0 */
/* A task that was switched out while it held a spinning lock. */
#ifndef NW_SLEEPER_H
#define NW_SLEEPER_H

#include "stuck.h"

/* Makes a node of the task with this id, if that is on no CPU. Any context. */
bool nw_describe_sleeper(struct nw_stuck *to, struct nw_saved_words *words, u32 tid);

/* Any context. */
bool nw_has_exited(u32 tid);

/*
 * Has a worker on this CPU look at every task for the holder of @lock, and then call @done. It does
 * nothing while another search runs. Not in an NMI.
 */
void nw_search_sleepers(u64 lock, void (*done)(void));
bool nw_is_searching_sleepers(void);

/* The task that a search has last found, or zero. */
u32 nw_found_sleeper(void);

/* May sleep. No search may be asked for any more. */
void nw_sleeper_shutdown(void);

#endif
