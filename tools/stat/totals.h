/* SPDX-License-Identifier: GPL-2.0 */
/* One count for each event. */
#ifndef STAT_TOTALS_H
#define STAT_TOTALS_H

#include "request.h"

/* Counts and prints. Returns the exit status. */
int stat_totals(const struct stat_request *request);

#endif
