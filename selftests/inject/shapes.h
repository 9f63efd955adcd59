/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_SHAPES_H
#define INJECT_SHAPES_H

#include "fault.h"

extern const struct bug shape_bugs[];

#endif
