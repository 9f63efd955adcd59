/* SPDX-License-Identifier: GPL-2.0 */
/* A task's node in the wait graph. */
#ifndef NW_HUNG_NODE_H
#define NW_HUNG_NODE_H

#include "survey.h"

/* Makes it afresh from this pass's visit, with no edge drawn yet. */
void nw_describe_task(struct nw_survey *survey, struct nw_task *task);

#endif
