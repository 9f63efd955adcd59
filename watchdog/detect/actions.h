/* SPDX-License-Identifier: GPL-2.0 */
/* What a lockup sets off beside its report: the end of a BPF scheduler, and hardlockup_sys_info. */
#ifndef NW_ACTIONS_H
#define NW_ACTIONS_H

#include "lockup_clock.h"

/*
 * Every verdict on a stall or a silence passes through this, in an NMI or a buddy's heartbeat.
 * Returns it, but a lockup in place of a panic that has to wait.
 */
enum nw_verdict nw_actions_ask(const struct nw_incident *incident, const struct nw_limits *limits,
			       enum nw_verdict verdict);

/* In each heartbeat. */
void nw_actions_run(void);

/* In a CPU's thread: what the heartbeat has left to it. */
void nw_actions_work(void);

#endif
