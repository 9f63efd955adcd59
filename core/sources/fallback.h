/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU that cannot have its cycle counter uses the timer, and tries again. */
#ifndef NW_FALLBACK_H
#define NW_FALLBACK_H

#include "cycles.h"

/* For this CPU; these may sleep. A try returns whether it has a counter that works. */
bool nw_try_counter(void);
void nw_drop_counter(void);

/* In the heartbeat: whether it is time for another try. */
bool nw_retry_is_due(u64 now);

enum nw_fault nw_fault_of(unsigned int cpu);

extern const struct nw_fault_words {
	const char *name;	/* for programs */
	const char *text;	/* for people */
} nw_fault_words[];

#endif
