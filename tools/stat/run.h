/* SPDX-License-Identifier: GPL-2.0 */
/* One run of nmiwatch stat. */
#ifndef STAT_RUN_H
#define STAT_RUN_H

#include "request.h"

/* Adds the usual events if @request has none. Returns the exit status. */
int stat_run(struct stat_request *request);

#endif
