/* SPDX-License-Identifier: GPL-2.0 */
#ifndef INJECT_WRITES_H
#define INJECT_WRITES_H

#include "fault.h"

extern const struct bug write_bugs[];

#endif
