/* SPDX-License-Identifier: GPL-2.0 */
/* The module's health, as Prometheus's metrics. */
#ifndef STATUS_PROMETHEUS_H
#define STATUS_PROMETHEUS_H

#include <stdio.h>

#include "health.h"

void health_print_prometheus(FILE *to, const struct health *health);

#endif
