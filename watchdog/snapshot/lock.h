/* SPDX-License-Identifier: GPL-2.0 */
/* Which lock a CPU waits for. */
#ifndef NW_LOCK_H
#define NW_LOCK_H

#include "cpu.h"

/* For a wait that began by @since_ns. Returns its address, or zero. Any context. */
u64 nw_awaited_lock(const struct nw_snapshot *snapshot, u64 since_ns);

#endif
