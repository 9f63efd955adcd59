/* SPDX-License-Identifier: GPL-2.0 */
/* Asks /proc/nmiwatch/why. */
#ifndef WHY_ASK_H
#define WHY_ASK_H

#include <sys/types.h>

#include "incidents/incidents.h"

/* About @count @pids, or with none about all that is stuck. A failure ends the program. */
void why_ask(struct incidents *answer, const pid_t *pids, size_t count);

#endif
