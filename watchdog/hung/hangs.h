/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hangs: each is all the tasks that are hung for one cause. It has one report, a few incidents,
 * and one end. Only the detector's thread calls these, after a pass of its survey.
 */
#ifndef NW_HUNG_HANGS_H
#define NW_HUNG_HANGS_H

#include "survey.h"

/* Logs the hangs that have ended, and better verdicts. */
void nw_follow_hangs(struct nw_survey *survey);

bool nw_any_hang(void);

/* For a task that has reached the threshold. Returns false if its cause has no hang yet. */
bool nw_join_hang(struct nw_survey *survey, struct nw_task *task, u64 thresh_ns);

/* Then this reports it, if there is room for another. */
void nw_open_hang(struct nw_survey *survey, struct nw_task *task, u64 thresh_ns);

int nw_hangs_setup(void);

#endif
