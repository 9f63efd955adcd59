/* SPDX-License-Identifier: GPL-2.0 */
/* Which lock a CPU waits for. */
#ifndef NW_LOCK_H
#define NW_LOCK_H

#include "cpu.h"

/* Its address; zero if that cannot be told. Any context. */
u64 nw_awaited_lock(const struct nw_snapshot *snapshot);

#endif
