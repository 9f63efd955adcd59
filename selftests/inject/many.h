/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_MANY_H
#define INJECT_MANY_H

#include "fault.h"

extern const struct bug many_bugs[];

#endif
