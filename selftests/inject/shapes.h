/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_SHAPES_H
#define INJECT_SHAPES_H

#include "fault.h"

extern const struct bug shape_bugs[];

/* In assembly, on arm64: it ends by jumping to a function that jumps to @to. */
void inject_jump_twice(const struct fault *fault, void (*to)(const struct fault *fault));

#endif
