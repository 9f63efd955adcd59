/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BUGS_DRIVER_H
#define BUGS_DRIVER_H

#include <stdio.h>

#include "bug.h"

/* The source defines PREFIX_bug, a struct stage_bug. */
void write_driver(FILE *to, const struct bug *bug);

#endif
