/* SPDX-License-Identifier: GPL-2.0 */
/* How often an event is sampled. */
#ifndef PERF_PERIOD_H
#define PERF_PERIOD_H

#include "event.h"

/* @event's attributes, with its own period or else with one that suits it. */
struct perf_event_attr period_choose(const struct event *event, unsigned int hz);

#endif
