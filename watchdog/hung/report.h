/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a report on a hung task. Monitors match them: see Documentation/hung.rst. */
#ifndef NW_HUNG_REPORT_H
#define NW_HUNG_REPORT_H

#include "survey.h"
#include "watchdog/report/text.h"

/* The headline, and @finding. */
void nw_say_hang(struct nw_text *text, const struct nw_survey *survey, const struct nw_task *task,
		 const struct nw_finding *finding, u64 thresh_ns);

/* The stacks on the way to the cause, and then those of its victims. It uses the tasks' marks. */
void nw_say_hung_stacks(struct nw_text *text, struct nw_survey *survey, struct nw_task *task,
			const struct nw_finding *finding);

#endif
