/* SPDX-License-Identifier: GPL-2.0 */
/* Saved logs in, their incidents out. */
#ifndef EXPLAIN_LOGS_H
#define EXPLAIN_LOGS_H

#include "output.h"

/* @paths ends with NULL. None, or "-", is standard input. An unreadable log ends the program. */
void explain_logs(char *const *paths, struct printer *printer);

#endif
