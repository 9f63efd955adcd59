/* SPDX-License-Identifier: GPL-2.0 */
/* Who keeps a blocked task waiting. */
#ifndef NW_HUNG_HOLDERS_H
#define NW_HUNG_HOLDERS_H

#include "survey.h"

/* Brings @waiter's holders up to date, adds them to the survey, and looks at their code. */
void nw_find_holders(struct nw_survey *survey, struct nw_task *waiter);

#endif
