/* SPDX-License-Identifier: GPL-2.0 */
/* From the lines that nmiwatch prints to incidents. */
#ifndef EXPLAIN_OWN_REPORT_H
#define EXPLAIN_OWN_REPORT_H

#include "cluster.h"

void own_report_add(struct cluster *cluster, const struct event *event);

#endif
