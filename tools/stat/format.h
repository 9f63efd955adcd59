/* SPDX-License-Identifier: GPL-2.0 */
/* The formats that nmiwatch stat prints. */
#ifndef STAT_FORMAT_H
#define STAT_FORMAT_H

#include "perf/event.h"

enum stat_format { STAT_TABLE, STAT_CSV, STAT_JSON };

/* Prints it quoted, for CSV or JSON: a name can have commas, quotes and slashes. */
void stat_put_name(const struct event *event, enum stat_format format);

#endif
