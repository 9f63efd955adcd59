/* SPDX-License-Identifier: GPL-2.0 */
/* The module's answer, as trees or as JSON. */
#ifndef WHY_PRINT_H
#define WHY_PRINT_H

#include "incidents/incidents.h"

/* Returns whether a task is blocked or a CPU is stuck. */
bool why_print(const struct incidents *answer, bool json);

#endif
