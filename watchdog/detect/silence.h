/* SPDX-License-Identifier: GPL-2.0 */
/* Silences: a CPU has missed its heartbeat, and gives no pulse either. */
#ifndef NW_SILENCE_H
#define NW_SILENCE_H

#include "check.h"
#include "lockup_clock.h"
#include "watchdog/incident/incident.h"

/*
 * In a buddy's heartbeat. Returns how soon to look again, or zero. If it sets @panic, the
 * silence stays locked for good, so that it cannot end before the caller has reported it.
 */
u64 nw_silence_look(unsigned int cpu, u64 now, bool *panic);

/* In each of this CPU's checks. */
void nw_silence_check(const struct nw_check *check);

/* In this CPU's own heartbeat: end its silence, also one that no buddy was left to find. */
void nw_silence_beat(void);

/* The rest is for any context. For how long its buddy has heard nothing of it, or zero. */
u64 nw_quiet_ns(unsigned int cpu);

/* That is half a threshold. */
bool nw_is_silent(unsigned int cpu);

/* It takes interrupts, but has no heartbeat. */
bool nw_timer_is_dead(unsigned int cpu);

/* A buddy calls @reader now and then for a CPU that is silent, where stacks can be read. */
int nw_silence_setup(void (*reader)(const struct nw_incident *silence));

#endif
