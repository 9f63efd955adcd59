/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_WORK_H
#define INJECT_WORK_H

#include "fault.h"

extern const struct bug work_bugs[];

#endif
