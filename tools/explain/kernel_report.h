/* SPDX-License-Identifier: GPL-2.0 */
/* From the lines that the kernel prints to incidents and dumps. */
#ifndef EXPLAIN_KERNEL_REPORT_H
#define EXPLAIN_KERNEL_REPORT_H

#include "cluster.h"

void kernel_report_add(struct cluster *cluster, const struct event *event);

#endif
