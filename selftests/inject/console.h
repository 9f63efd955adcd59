/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_CONSOLE_H
#define INJECT_CONSOLE_H

#include "fault.h"

extern const struct bug console_bugs[];

#endif
