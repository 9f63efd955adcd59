/* SPDX-License-Identifier: GPL-2.0 */
/* From the lines that only nmiwatch's report of a hung task has to its incident. */
#ifndef EXPLAIN_HANG_REPORT_H
#define EXPLAIN_HANG_REPORT_H

#include "cluster.h"

/* Takes the headline, the line with the length, or that of the end. */
void hang_report_add(struct cluster *cluster, const struct event *event);

/* The latest hang of the event's pid. If the log has none, this opens one. */
struct incident *hang_report_find(struct cluster *cluster, const struct event *event);

/* Takes an EV_BLOCK or EV_VICTIMS of @incident, and gives the frames that follow their place. */
void hang_report_add_block(struct cluster *cluster, struct incident *incident,
			   const struct event *event);

#endif
