/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU that cannot have its cycle counter uses the timer, and tries again. */
#ifndef NW_FALLBACK_H
#define NW_FALLBACK_H

#include "cycles.h"

enum nw_counter_state { NW_COUNTER_NONE, NW_COUNTER_WORKS, NW_COUNTER_CHANGING };

/* For this CPU, with interrupts off. While it is changing, the thread is at work and will kick. */
enum nw_counter_state nw_want_counter(bool wanted);
/* In the heartbeat: have it replaced if it has failed, or tried again if it is time. */
void nw_check_counter(u64 now);

/* In the thread of @cpu, or with that stopped. They sleep, and can wait for @cpu. */
void nw_tend_counter(unsigned int cpu);
void nw_drop_counter(unsigned int cpu);

enum nw_fault nw_fault_of(unsigned int cpu);

extern const struct nw_fault_words {
	const char *name;	/* for programs */
	const char *text;	/* for people */
} nw_fault_words[];

#endif
