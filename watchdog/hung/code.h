/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at a task of a survey: at its stack, and at its code. */
#ifndef NW_HUNG_CODE_H
#define NW_HUNG_CODE_H

#include "survey.h"

/* Makes the survey's image one of @task, and gives that its stack and its wait. */
bool nw_read_task(struct nw_survey *survey, struct nw_task *task);

/*
 * The same, and then gives it its outlook, and adds a look at its loops. @awaited is the wait of
 * another that it holds up, or NULL.
 */
bool nw_look_at_task(struct nw_survey *survey, struct nw_task *task, const struct nw_wait *awaited);

/* For the survey's image, which is in @wait. Leaves what it finds in the survey's look. */
void nw_look_at_image(struct nw_survey *survey, const struct nw_wait *wait);

/* Whether a blocked task is a kernel thread that merely waits for work. */
bool nw_is_idle_thread(struct nw_survey *survey, struct nw_task *task);

void nw_hung_code_setup(void);

#endif
