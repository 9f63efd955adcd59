/* SPDX-License-Identifier: GPL-2.0 */
/* One pass of a survey, from the blocked tasks to a wait graph. */
#ifndef NW_HUNG_PASS_H
#define NW_HUNG_PASS_H

#include "survey.h"

/* After nw_survey_refresh(), and any scan. Gives each task its edge and its cause. */
void nw_finish_pass(struct nw_survey *survey);

/* For how long @task has slept with no lock on its way to the cause being handed on. */
u64 nw_stalled_ns(const struct nw_survey *survey, const struct nw_task *task);

#endif
