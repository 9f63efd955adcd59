/* SPDX-License-Identifier: GPL-2.0 */
/* The module's health, as JSON. */
#ifndef STATUS_JSON_H
#define STATUS_JSON_H

#include <stdio.h>

#include "health.h"

void health_print_json(FILE *to, const struct health *health);

#endif
