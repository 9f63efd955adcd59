/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict on a task that the latest pass of a survey has visited. */
#ifndef NW_HUNG_VERDICT_H
#define NW_HUNG_VERDICT_H

#include "survey.h"

void nw_conclude_task(struct nw_finding *finding, const struct nw_survey *survey,
		      const struct nw_task *task);

/* Whether a few more passes may well find more. */
bool nw_is_unsettled(const struct nw_task *task);

/* The task's present sleep as an incident. */
void nw_describe_hang(struct nw_incident *incident, const struct nw_survey *survey,
		      const struct nw_task *task);

#endif
