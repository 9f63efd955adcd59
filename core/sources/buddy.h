/* SPDX-License-Identifier: GPL-2.0 */
/* What a CPU does for the next ones in the ring. @seed is for nw_jitter(). */
#ifndef NW_BUDDY_H
#define NW_BUDDY_H

#include <linux/types.h>

/*
 * In the heartbeat: visit them, up to the first healthy one. Sets @alone if there is none.
 * Returns when to walk again.
 */
u64 nw_buddy_walk(u32 *seed, u64 now, bool *alone);

/*
 * In an NMI of the counter or the dead-man timer: send the NMIs that the heartbeat would, were
 * this CPU not stuck. Returns when the next is due.
 */
u64 nw_buddy_stand_in(u32 *seed, u64 now);

#endif
