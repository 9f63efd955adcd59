/* SPDX-License-Identifier: GPL-2.0 */
/* The log that kdump saves beside a dump. */
#ifndef LAST_KDUMP_H
#define LAST_KDUMP_H

#include "crash_log.h"

/* The latest. */
void kdump_find(struct crash_log *log);

#endif
