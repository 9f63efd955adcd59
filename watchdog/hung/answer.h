/* SPDX-License-Identifier: GPL-2.0 */
/* The text of /proc/nmiwatch/why. */
#ifndef NW_HUNG_ANSWER_H
#define NW_HUNG_ANSWER_H

#include <linux/seq_file.h>

#include "survey.h"

/* With no task named, it is about every blocked task and every stuck CPU. */
struct nw_question {
	bool hides_addresses;
	unsigned int count;
	u32 tids[256];
};

/* A task that is named, or a blocked thread of a process that is. */
bool nw_is_asked_for(const struct nw_question *question, const struct nw_survey *survey,
		     const struct nw_task *task);

/* The survey is short, but the scheduler knows since when a task has not run. */
u64 nw_length_of_wait(const struct nw_survey *survey, const struct nw_task *task);

/* After the survey's last pass. It puts the tasks in another order. */
int nw_answer(struct seq_file *seq, struct nw_survey *survey, const struct nw_question *question);

#endif
