/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_STORM_H
#define INJECT_STORM_H

#include "fault.h"

extern const struct bug storm_bugs[];

#endif
