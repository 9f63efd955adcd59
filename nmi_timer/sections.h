/* SPDX-License-Identifier: GPL-2.0 */
/* Finding one session's sections on one CPU. */
#ifndef NW_SECTIONS_H
#define NW_SECTIONS_H

#include "ring.h"

struct nw_sections;

/*
 * For the CPU of @ring, in a session whose period is @pulse_ns. With @timed it is one of
 * NMIWATCH_SETUP_LATENCY. May sleep. Free it with kfree().
 */
struct nw_sections *nw_sections_alloc(struct nw_ring *ring, struct pid_namespace *pid_ns,
				      u64 pulse_ns, bool timed);

/* The rest is for that CPU, under its pulse lock, while the session runs since @start_ns. */

/* Starts the timer, unless it runs. */
void nw_sections_start(struct nw_sections *sections, u64 start_ns);

/* For each pulse if it is timed; else for those that become samples, before they are written. */
void nw_sections_pulse(struct nw_sections *sections, const struct nw_pulse *pulse, u64 start_ns);

/* As in probes.h. */
u64 nw_sections_probed(struct nw_sections *sections, struct pt_regs *regs, bool is_timer,
		       u64 start_ns);

/* In the heartbeat, and as the CPU goes offline. */
void nw_sections_beat(struct nw_sections *sections);
void nw_sections_stop(struct nw_sections *sections);

#endif
