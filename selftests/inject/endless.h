/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_ENDLESS_H
#define INJECT_ENDLESS_H

#include "fault.h"

extern const struct bug endless_bugs[];

#endif
