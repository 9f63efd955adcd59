/* SPDX-License-Identifier: GPL-2.0 */
/* The module's health, for people. */
#ifndef STATUS_TEXT_H
#define STATUS_TEXT_H

#include <stdio.h>

#include "health.h"

void health_print_text(FILE *to, const struct health *health);

#endif
