/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a CPU that waits for a lock may be waiting for one that is merely held up. */
#ifndef NW_HOLDERS_H
#define NW_HOLDERS_H

#include "lockup_clock.h"

/* In a waiter's pulse: the facts for its clocks, as of at most @max_age_ns ago. */
struct nw_facts nw_holder_facts(u64 now, u64 max_age_ns);

#endif
