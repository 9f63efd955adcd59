/* SPDX-License-Identifier: GPL-2.0 */
/* Events, named as perf names them. Mistakes end the program, with the event's name. */
#ifndef PERF_PARSE_H
#define PERF_PARSE_H

#include "event.h"

/* Adds those of a comma-separated list. Refuses an unknown one, and one that is there already. */
void events_add(struct events *events, const char *text);
void events_free(struct events *events);

#endif
