/* SPDX-License-Identifier: GPL-2.0 */
/* Counts for each CPU and interval. */
#ifndef STAT_SERIES_H
#define STAT_SERIES_H

#include "request.h"

/* Counts and prints. Returns the exit status. */
int stat_series(const struct stat_request *request);

#endif
